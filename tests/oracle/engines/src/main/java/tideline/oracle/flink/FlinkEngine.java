package tideline.oracle.flink;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.StatusWatermarkValve;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.util.IOUtils;
import tideline.oracle.Case;
import tideline.oracle.Engine;
import tideline.oracle.Event;
import tideline.oracle.Outcome;
import tideline.oracle.Query;
import tideline.oracle.Totals;
import tideline.oracle.flink.Aggregation.Tally;

/** Flink's operators in its test harness, wired as in a job: subtasks, input valve, keyed operator. */
public final class FlinkEngine implements Engine<Case> {
    private static final TypeInformation<Tally> TALLY = TypeInformation.of(Tally.class);

    @Override
    public String release() {
        return EnvironmentInformation.getVersion();
    }

    @Override
    public Class<Case> caseType() {
        return Case.class;
    }

    @Override
    public Outcome run(Case test) throws Exception {
        try (var job = new Job(test.query())) {
            return job.run(test);
        } catch (RuntimeException refusal) {
            return Outcome.refusal(refusal);
        }
    }

    /** The operator that Flink's planner makes of the query. */
    @SuppressWarnings("unchecked")
    private static StreamOperatorFactory<Tally> plan(Query query) {
        var env = new StreamExecutionEnvironment();
        var source = env.fromSequence(0, 0).map(number -> (Tally) null, TALLY);
        int id = Aggregation.of(source.keyBy(Tally::key, Types.STRING), query.window()).getId();
        StreamNode node = env.getStreamGraph().getStreamNode(id);
        return (StreamOperatorFactory<Tally>) node.getOperatorFactory();
    }

    private static final class Job implements AutoCloseable {
        private final Query query;
        private final KeyedOneInputStreamOperatorTestHarness<String, Tally, Tally> operator;
        private final StatusWatermarkValve valve;
        private final List<Subtask> subtasks = new ArrayList<>();
        private final Outcome outcome = new Outcome();

        Job(Query query) throws Exception {
            this.query = query;
            valve = new StatusWatermarkValve(query.parallelism());
            operator = new KeyedOneInputStreamOperatorTestHarness<>(plan(query), Tally::key, Types.STRING);
        }

        Outcome run(Case test) throws Exception {
            operator.setup(TALLY.createSerializer(operator.getExecutionConfig().getSerializerConfig()));
            operator.open();
            for (int index = 0; index < query.parallelism(); index++) {
                int channel = index;
                subtasks.add(Subtask.open(test, index, element -> receive(channel, element)));
            }
            for (var step : test.steps()) {
                take(step);
                collect(step.cause());
            }
            if (test.ends()) {
                for (int channel = 0; channel < subtasks.size(); channel++) {
                    receive(channel, WatermarkStatus.ACTIVE);
                    receive(channel, Watermark.MAX_WATERMARK);
                }
                collect(null);
            }
            return outcome;
        }

        private void take(Case.Step step) throws Exception {
            if (step.event() != null) {
                subtasks.get(step.event().partition() % subtasks.size()).read(step.event());
                return;
            }
            operator.setProcessingTime(step.at());
            for (var subtask : subtasks) {
                subtask.setClock(step.at());
            }
        }

        private void receive(int channel, StreamElement element) throws Exception {
            Channel onward = passed -> {
                if (passed.isWatermark()) {
                    operator.processWatermark(passed.asWatermark());
                }
            };
            if (element.isWatermark()) {
                valve.inputWatermark(element.asWatermark(), channel, onward);
            } else if (element.isWatermarkStatus()) {
                valve.inputWatermarkStatus(element.asWatermarkStatus(), channel, onward);
            } else {
                Event event = element.<Event>asRecord().getValue();
                var key = query.groupOf(event.key(), event.value());
                var tally = new Tally(event.number(), key, null, null, Totals.of(event.value()));
                operator.processElement(tally, element.asRecord().getTimestamp());
            }
        }

        private void collect(Integer cause) {
            for (Object element; (element = operator.getOutput().poll()) != null; ) {
                if (element instanceof StreamRecord<?> record && record.getValue() instanceof Tally tally) {
                    outcome.results.add(new Outcome.Result(
                            cause,
                            query.resultKey(tally.key()),
                            tally.start(),
                            tally.end(),
                            record.getTimestamp(),
                            tally.totals().values(query),
                            false));
                }
            }
            var late = operator.getSideOutput(Aggregation.LATE);
            while (late != null && !late.isEmpty()) {
                outcome.dropped.add(late.poll().getValue().number());
            }
        }

        @Override
        public void close() throws Exception {
            IOUtils.closeAll(subtasks);
            operator.close();
        }
    }
}
