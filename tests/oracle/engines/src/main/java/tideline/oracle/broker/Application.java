package tideline.oracle.broker;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import tideline.oracle.Case;
import tideline.oracle.Event;
import tideline.oracle.Outcome;
import tideline.oracle.Query;
import tideline.oracle.streams.Topologies;

/**
 * A Kafka Streams application on the broker, with a task for each partition. It gets one record at a
 * time, and its clock is the case's. Without a commit interval it commits after every record, as
 * TopologyTestDriver does.
 */
final class Application {
    /** Streams takes its last commit to have been at 0, so from here it first commits as it starts. */
    private static final long EPOCH = Duration.ofDays(365).toMillis();

    private final Broker broker;
    private final Case test;
    private final Query query;
    private final Outcome outcome = new Outcome();
    private final AtomicLong clock = new AtomicLong(EPOCH);
    private final AtomicLong polls = new AtomicLong();
    private final AtomicLong fetched = new AtomicLong();
    private long sent;
    private volatile Integer cause;
    private volatile boolean running = true;

    Application(Broker broker, Case test) {
        this.broker = broker;
        this.test = test;
        this.query = test.query();
    }

    Outcome run(Path state) throws Exception {
        var name = broker.newName();
        broker.createTopic(name, test.partitions());
        try (var streams = streams(name, state); var producer = broker.producer(Topologies.VALUES.serializer())) {
            streams.start();
            Broker.await("the application to start", () -> streams.state() == KafkaStreams.State.RUNNING);
            awaitRound();
            double drops = 0;
            for (var step : test.steps()) {
                cause = step.cause();
                if (step.event() == null && query.commit() != null) {
                    setClock(EPOCH + step.at() - test.start());
                } else if (step.event() != null) {
                    producer.send(record(name, step.event()));
                    producer.flush();
                    awaitProcessing(step.event());
                    if (query.commit() == null) {
                        setClock(clock.get() + 1);
                    }
                    double before = drops;
                    drops = Topologies.total(streams.metrics().values(), "dropped-records-total");
                    if (drops > before) {
                        outcome.dropped.add(cause);
                    }
                }
            }
            cause = null;
            running = test.ends();
        }
        return outcome;
    }

    private KafkaStreams streams(String name, Path state) {
        var config = Topologies.config(query, name, state);
        config.putAll(broker.clientConfig());
        // Streams commits once more than the interval has passed.
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, query.commit() == null ? 0 : query.commit() - 1);
        config.put(StreamsConfig.POLL_MS_CONFIG, 2);
        config.put("linger.ms", 0);
        if (query.commit() == null) {
            config.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0L);
        }
        var topology = Topologies.of(query, name, result -> {
            // Closing commits, which only a case whose input ends lives to see.
            if (running) {
                outcome.results.add(result.apply(cause));
            }
        });
        return new KafkaStreams(topology, config, new CountingClients(), new CaseTime());
    }

    private ProducerRecord<String, Long> record(String topic, Event event) {
        long timestamp = Topologies.timestamp(query, event);
        return new ProducerRecord<>(topic, event.partition(), timestamp, event.key(), event.value());
    }

    private void setClock(long now) throws Exception {
        clock.set(now);
        awaitRound();
    }

    private void awaitProcessing(Event event) throws Exception {
        boolean repartitioned = query.grouping() != Query.Grouping.Key
                && query.keeps(event.value())
                && query.groupOf(event.key(), event.value()) != null;
        sent += repartitioned ? 2 : 1;
        Broker.await("the application to fetch " + event, () -> fetched.get() == sent);
        awaitRound();
    }

    /** The stream thread polls, processes all that it has, commits if that is due, and polls again. */
    private void awaitRound() throws Exception {
        long target = polls.get() + 2;
        Broker.await("the application to poll", () -> polls.get() >= target);
    }

    private final class CountingClients extends DefaultKafkaClientSupplier {
        @Override
        public Consumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
            return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
                @Override
                public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
                    polls.incrementAndGet();
                    var records = super.poll(timeout);
                    fetched.addAndGet(records.count());
                    return records;
                }
            };
        }
    }

    private final class CaseTime implements Time {
        @Override
        public long milliseconds() {
            return clock.get();
        }

        @Override
        public long nanoseconds() {
            return System.nanoTime();
        }

        @Override
        public void sleep(long millis) {
            Time.SYSTEM.sleep(millis);
        }
    }
}
