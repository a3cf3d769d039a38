package tideline.oracle.jet;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.BuildInfoProvider;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
import com.hazelcast.jet.impl.JetEvent;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamSource;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.jet.pipeline.WindowDefinition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.logging.Logger;
import tideline.oracle.Case;
import tideline.oracle.Engine;
import tideline.oracle.Event;
import tideline.oracle.Outcome;
import tideline.oracle.Query;

/** Each case is a job, written in the Pipeline API, on an embedded member. */
public final class JetEngine implements Engine<Case> {
    private final HazelcastInstance member;

    public JetEngine() throws Exception {
        VirtualClock.install();
        // A log line is the only sign of which record Jet dropped.
        Logger.getLogger("").getHandlers()[0].setFilter(line -> {
            if (line.getMessage().contains("Event dropped") || line.getMessage().contains("Late event dropped")) {
                Conductor.current.noteDrop();
            }
            return false;
        });
        member = Member.start();
    }

    @Override
    public String release() {
        return BuildInfoProvider.getBuildInfo().getVersion();
    }

    @Override
    public Class<Case> caseType() {
        return Case.class;
    }

    @Override
    public Outcome run(Case test) throws Exception {
        Conductor.current = new Conductor(test);
        try {
            // Jet would plan as many readers as the member has threads.
            var pipeline = (PipelineImpl) pipeline(test.query(), test.partitions());
            member.getJet().newLightJob(pipeline.toDag(test.query()::parallelism)).getFuture().get(2, MINUTES);
            return Conductor.current.outcome;
        } catch (IllegalArgumentException | ExecutionException refusal) {
            return Outcome.refusal(refusal);
        }
    }

    @Override
    public void close() {
        member.shutdown();
    }

    private static Pipeline pipeline(Query query, int partitions) {
        var pipeline = Pipeline.create().setPreserveOrder(true);
        var groups = read(pipeline, query, partitions).groupingKey(event -> query.groupOf(event.key(), event.value()));
        var aggregates = Aggregates.all(query.aggregates());
        StreamStage<? extends Map.Entry<String, List<Object>>> results = query.window() == null
                ? groups.rollingAggregate(aggregates)
                : groups.window(window(query)).aggregate(aggregates);
        // A sink is not shown timestamps, but a custom step is.
        results.setLocalParallelism(1).customTransform("report", () -> new Report(query)).writeTo(Sinks.noop());
        pipeline.readFrom(Sources.batchFromProcessor("metronome", ProcessorMetaSupplier.of(1, Metronome::new)))
                .writeTo(Sinks.noop());
        return pipeline;
    }

    private static StreamStage<Event> read(Pipeline pipeline, Query query, int partitions) {
        StreamSource<Event> topic = Sources.streamFromProcessorWithWatermarks(
                "topic",
                true,
                policy -> ProcessorMetaSupplier.of(query.parallelism(), () -> new Reader(policy, partitions)));
        if (query.byProcessingTime()) {
            // The scenario says so too. Idleness would stop this watermark between two ticks of the case.
            topic.setPartitionIdleTimeout(0);
        } else if (query.idle() != null) {
            topic.setPartitionIdleTimeout(query.idle());
        }
        var source = pipeline.readFrom(topic);
        var records = query.byProcessingTime() ? source.withIngestionTimestamps()
                : query.afterSource() ? source.withoutTimestamps()
                : source.withNativeTimestamps(query.lag());
        var kept = records.filter(event -> query.keeps(event.value()));
        return query.afterSource() ? kept.addTimestamps(Event::timestamp, query.lag()) : kept;
    }

    private static WindowDefinition window(Query query) {
        var window = query.window();
        WindowDefinition definition = switch (window.kind()) {
            case Tumbling -> WindowDefinition.tumbling(window.size());
            case Hopping -> WindowDefinition.sliding(window.size(), window.advance());
            case Session -> WindowDefinition.session(window.size());
            default -> throw new IllegalArgumentException("Jet has no " + window.kind() + " windows");
        };
        return query.early() == null ? definition : definition.setEarlyResultsPeriod(query.early());
    }

    private static final class Report extends AbstractProcessor {
        private final Query query;

        Report(Query query) {
            this.query = query;
        }

        @Override
        @SuppressWarnings("unchecked")
        protected boolean tryProcess(int ordinal, Object item) {
            var event = (JetEvent<Map.Entry<String, List<Object>>>) item;
            var entry = event.payload();
            var key = query.resultKey(entry.getKey());
            Conductor.current.receive(cause -> entry instanceof KeyedWindowResult<?, ?> window
                    ? new Outcome.Result(
                            window.isEarly() ? null : cause,
                            key,
                            window.start(),
                            window.end(),
                            event.timestamp(),
                            entry.getValue(),
                            window.isEarly())
                    : new Outcome.Result(cause, key, null, null, event.timestamp(), entry.getValue(), false));
            return true;
        }
    }
}
