package tideline.oracle.snippets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Properties;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyDescription;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;

/** Runs a snippet in TopologyTestDriver, and takes what it writes to {@code output} before that is serialized. */
public final class StreamsRun {
    private static final String IMPORTS = """
            org.apache.kafka.clients.consumer.ConsumerRecord org.apache.kafka.common.serialization.*
            org.apache.kafka.common.utils.Bytes org.apache.kafka.streams.* org.apache.kafka.streams.kstream.*
            org.apache.kafka.streams.processor.TimestampExtractor org.apache.kafka.streams.state.*""";

    /** The default serde, which spares each snippet naming those of its sink. */
    public static final class AsText extends Serdes.WrapperSerde<Object> {
        public AsText() {
            super((topic, value) -> value == null ? null : value.toString().getBytes(UTF_8), new StringDeserializer()::deserialize);
        }
    }

    private StreamsRun() {}

    static void run(Snippet snippet, Path scratch) throws Exception {
        var config = new Properties();
        config.put(StreamsConfig.STATE_DIR_CONFIG, scratch.toString());
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, AsText.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, AsText.class);
        var builder = new StreamsBuilder();
        var compiled = Compiler.compile(snippet.name(), IMPORTS, "StreamsBuilder builder, Properties props", scratch);
        var topology = Compiler.build(compiled, builder, config) instanceof Topology built ? built : builder.build();
        topology.addProcessor("tap", Tap::new, beforeOutput(topology));
        boolean isText = Compiler.read(snippet.name()).lines().findFirst().orElseThrow().endsWith("as text");
        try (var driver = new TopologyTestDriver(topology, config)) {
            var topic = driver.createInputTopic("input", new StringSerializer(), new ByteArraySerializer());
            for (var input : snippet.records()) {
                var bytes = input.value().isNumber() && !isText
                        ? new LongSerializer().serialize("", input.value().asLong())
                        : input.text().getBytes(UTF_8);
                topic.pipeInput(input.key(), bytes, input.timestamp());
            }
        }
    }

    private static String[] beforeOutput(Topology topology) {
        return topology.describe().subtopologies().stream()
                .flatMap(part -> part.nodes().stream())
                .filter(node -> node instanceof TopologyDescription.Sink sink && sink.topic().equals("output"))
                .flatMap(sink -> sink.predecessors().stream())
                .map(TopologyDescription.Node::name)
                .toArray(String[]::new);
    }

    private static final class Tap implements Processor<Object, Object, Void, Void> {
        @Override
        public void process(Record<Object, Object> record) {
            if (record.key() instanceof Windowed<?> key) {
                Fixtures.emit(key.key(), key.window().start(), key.window().end(), record.timestamp(), record.value());
            } else {
                Fixtures.emit(record.key(), null, null, record.timestamp(), record.value());
            }
        }
    }
}
