package example;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;

/** Plays records through a topology. The test driver runs one task, so each lane has a driver. */
record Replay(Supplier<Topology> topology, Properties config, Path state) {
    List<Message> play(List<Row> rows, String input, String output) {
        var results = new ArrayList<Message>();
        var drivers = new HashMap<Integer, TopologyTestDriver>();
        try {
            for (var row : rows) {
                var driver = drivers.computeIfAbsent(row.lane(), this::driver);
                var message = row.message();
                driver.createInputTopic(input, new StringSerializer(), new StringSerializer())
                        .pipeInput(message.key(), message.value(), message.timestamp());
                driver.createOutputTopic(output, new StringDeserializer(), new StringDeserializer())
                        .readRecordsToList()
                        .forEach(result -> results.add(new Message(result.key(), result.value(), result.timestamp())));
            }
        } finally {
            drivers.values().forEach(TopologyTestDriver::close);
        }
        return results;
    }

    private TopologyTestDriver driver(int lane) {
        config.put(StreamsConfig.STATE_DIR_CONFIG, state.resolve("lane" + lane).toString());
        return new TopologyTestDriver(topology.get(), config);
    }
}
