package tideline.oracle.streams;

import static java.time.Duration.ofMillis;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;
import org.apache.kafka.streams.kstream.TimeWindowedKStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import tideline.oracle.Event;
import tideline.oracle.Main;
import tideline.oracle.Outcome.Result;
import tideline.oracle.Query;
import tideline.oracle.Totals;

/** A query in the Kafka Streams DSL, with the default RocksDB stores. */
public final class Topologies {
    public static final Serde<Long> VALUES = Serdes.Long();
    private static final Serde<Totals> TOTALS = json(Totals.class);
    private static final Aggregator<String, Long, Totals> ADD =
            (key, value, totals) -> totals.plus(Totals.of(value));

    /** Receives each result as a function of its cause, which only the caller knows. */
    public interface Sink extends Consumer<Function<Integer, Result>> {}

    public static Topology of(Query query, String topic, Sink sink) {
        var builder = new StreamsBuilder();
        var records = builder.stream(topic, Consumed.with(Serdes.String(), VALUES))
                .filter((key, value) -> query.keeps(value));
        var serdes = Grouped.with(Serdes.String(), VALUES);
        var groups = query.grouping() == Query.Grouping.Key
                ? records.groupByKey(serdes)
                : records.groupBy(query::groupOf, serdes);
        if (query.window() == null) {
            report(groups.aggregate(() -> Totals.EMPTY, ADD, store(query)), query, sink);
        } else if (query.emit() == Query.Emit.Suppress) {
            var untilClosed = Suppressed.untilWindowCloses(BufferConfig.unbounded());
            report(windows(groups, query).suppress(untilClosed), query, sink);
        } else {
            report(windows(groups, query), query, sink);
        }
        return builder.build();
    }

    public static Properties config(Query query, String application, Path state) {
        var config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, application);
        config.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
        config.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, QuickToOpen.class);
        if (query.cacheOff()) {
            config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        }
        return config;
    }

    public static long timestamp(Query query, Event event) {
        return query.byProcessingTime() ? event.at() : event.timestamp();
    }

    public static double total(Iterable<? extends Metric> metrics, String name) {
        double total = 0;
        for (var metric : metrics) {
            total += metric.metricName().name().equals(name) ? (Double) metric.metricValue() : 0;
        }
        return total;
    }

    private static KTable<Windowed<String>, Totals> windows(KGroupedStream<String, Long> groups, Query query) {
        var window = query.window();
        var size = ofMillis(window.size());
        var grace = ofMillis(window.grace());
        return switch (window.kind()) {
            case Tumbling -> aggregate(groups.windowedBy(TimeWindows.ofSizeAndGrace(size, grace)), query);
            case Hopping -> aggregate(
                    groups.windowedBy(TimeWindows.ofSizeAndGrace(size, grace).advanceBy(ofMillis(window.advance()))),
                    query);
            case Sliding -> aggregate(groups.windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(size, grace)), query);
            case Session -> groups.windowedBy(SessionWindows.ofInactivityGapAndGrace(size, grace))
                    .emitStrategy(emitStrategy(query))
                    .aggregate(() -> Totals.EMPTY, ADD, (key, earlier, later) -> earlier.plus(later), store(query));
            case Count -> throw new IllegalArgumentException("Kafka Streams has no count windows");
        };
    }

    private static KTable<Windowed<String>, Totals> aggregate(TimeWindowedKStream<String, Long> windows, Query query) {
        return windows.emitStrategy(emitStrategy(query)).aggregate(() -> Totals.EMPTY, ADD, store(query));
    }

    private static EmitStrategy emitStrategy(Query query) {
        return query.emit() == Query.Emit.Final ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
    }

    private static <S extends StateStore> Materialized<String, Totals, S> store(Query query) {
        Materialized<String, Totals, S> store = Materialized.with(Serdes.String(), TOTALS);
        Long retention = query.window() == null ? null : query.window().retention();
        return retention == null ? store : store.withRetention(ofMillis(retention));
    }

    private static <K> void report(KTable<K, Totals> table, Query query, Sink sink) {
        // The DSL wants a new object from each call of the supplier, which a lambda need not be.
        table.toStream().process(() -> new Processor<K, Totals, Void, Void>() {
            @Override
            public void process(Record<K, Totals> record) {
                sink.accept(cause -> result(cause, record, query));
            }
        });
    }

    private static Result result(Integer cause, Record<?, Totals> record, Query query) {
        var values = record.value() == null ? null : record.value().values(query);
        if (record.key() instanceof Windowed<?> windowed) {
            var window = windowed.window();
            var key = query.resultKey((String) windowed.key());
            return new Result(cause, key, window.start(), window.end(), record.timestamp(), values, false);
        }
        return new Result(cause, query.resultKey((String) record.key()), null, null, record.timestamp(), values, false);
    }

    private static <T> Serde<T> json(Class<T> type) {
        return Serdes.serdeFrom(
                (topic, value) -> {
                    try {
                        return value == null ? null : Main.JSON.writeValueAsBytes(value);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                },
                (topic, bytes) -> {
                    try {
                        return bytes == null ? null : Main.JSON.readValue(bytes, type);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                });
    }
}
