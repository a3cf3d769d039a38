package tideline.oracle.snippets;

import static com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility.ANY;
import static com.fasterxml.jackson.annotation.PropertyAccessor.FIELD;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.EventTimeMapper;
import com.hazelcast.jet.core.EventTimePolicy;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.datamodel.WindowResult;
import com.hazelcast.jet.pipeline.SinkBuilder;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import tideline.oracle.snippets.Snippet.Input;
import tideline.oracle.snippets.Snippet.Output;

/** The sources, sinks and serdes of the snippets. Tideline knows them no better than it does anyone's own. */
public final class Fixtures {
    @JsonIgnoreProperties("arity")
    private interface FieldsAlone {}

    private static final ObjectMapper JSON = new ObjectMapper()
            .setVisibility(FIELD, ANY)
            .addMixIn(Tuple.class, FieldsAlone.class)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** The engines copy functions, which find the running case here. */
    static volatile List<Input> inputs;

    static final List<Output> OUTPUTS = new CopyOnWriteArrayList<>();

    private Fixtures() {}

    static void emit(Object key, Long start, Long end, Long timestamp, Object value) {
        OUTPUTS.add(new Output(key, start, end, timestamp, JSON.valueToTree(value)));
    }

    public static <T> Serde<T> serde(Class<T> type) {
        return Serdes.serdeFrom((topic, value) -> value == null ? null : JSON.valueToTree(value).toString().getBytes(), (topic, bytes) -> {
            try {
                return bytes == null ? null : JSON.readValue(bytes, type);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    public static <T> List<T> records(Class<T> type) {
        return inputs.stream().map(input -> JSON.convertValue(input.value(), type)).toList();
    }

    public static <T> DataGeneratorSource<T> source(Class<T> type) {
        return new DataGeneratorSource<>(nth -> records(type).get(nth.intValue()), inputs.size(), TypeInformation.of(type));
    }

    public static <T> Sink<T> sink() {
        return context -> new Writer<>();
    }

    private static final class Writer<T> implements SinkWriter<T> {
        @Override
        public void write(T value, Context context) {
            emit(null, null, null, context.timestamp(), value);
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
    }

    public static <T> StreamSource<T> stream(Class<T> type) {
        return Sources.streamFromProcessorWithWatermarks(
                "records", true, policy -> ProcessorMetaSupplier.of(1, () -> new Reader<T>(policy, type)));
    }

    private static final class Reader<T> extends AbstractProcessor {
        private final Traverser<Object> items;

        Reader(EventTimePolicy<? super T> policy, Class<T> type) {
            var mapper = new EventTimeMapper<T>(policy);
            mapper.addPartitions(1);
            items = Traversers.traverseIterable(inputs)
                    .flatMap(input -> mapper.flatMapEvent(JSON.convertValue(input.value(), type), 0, input.timestamp()));
        }

        @Override
        public boolean complete() {
            return emitFromTraverser(items);
        }
    }

    public static com.hazelcast.jet.pipeline.Sink<Object> jetSink() {
        return SinkBuilder.sinkBuilder("outputs", context -> "").receiveFn((state, item) -> receive(item)).build();
    }

    private static void receive(Object item) {
        var key = item instanceof Map.Entry<?, ?> entry ? entry.getKey() : null;
        if (item instanceof WindowResult<?> window) {
            emit(key, window.start(), window.end(), null, window.result());
        } else {
            emit(key, null, null, null, item instanceof Map.Entry<?, ?> entry ? entry.getValue() : item);
        }
    }
}
