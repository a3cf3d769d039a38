package tideline.oracle.streams;

import java.nio.file.Path;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.StreamsException;
import tideline.oracle.Case;
import tideline.oracle.Engine;
import tideline.oracle.Outcome;

/** Kafka Streams in TopologyTestDriver: one partition, and a commit after every record. */
public final class TestDriverEngine implements Engine<Case> {
    private final Path state;
    private int cause;

    public TestDriverEngine(Path state) {
        this.state = state;
    }

    @Override
    public String release() {
        return AppInfoParser.getVersion();
    }

    @Override
    public Class<Case> caseType() {
        return Case.class;
    }

    @Override
    public Outcome run(Case test) {
        try {
            return drive(test);
        } catch (IllegalArgumentException | StreamsException refusal) {
            return Outcome.refusal(refusal);
        }
    }

    private Outcome drive(Case test) {
        var outcome = new Outcome();
        var query = test.query();
        var topology = Topologies.of(query, "input", result -> outcome.results.add(result.apply(cause)));
        try (var driver = new TopologyTestDriver(topology, Topologies.config(query, "oracle", state))) {
            var input = driver.createInputTopic("input", new StringSerializer(), Topologies.VALUES.serializer());
            double drops = 0;
            for (var event : test.records()) {
                cause = event.number();
                input.pipeInput(event.key(), event.value(), Topologies.timestamp(query, event));
                double before = drops;
                drops = Topologies.total(driver.metrics().values(), "dropped-records-total");
                if (drops > before) {
                    outcome.dropped.add(cause);
                }
            }
        }
        return outcome;
    }
}
