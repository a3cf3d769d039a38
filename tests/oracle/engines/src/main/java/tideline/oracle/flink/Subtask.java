package tideline.oracle.flink;

import static java.time.Duration.ofMillis;

import java.lang.reflect.Proxy;
import org.apache.flink.api.common.eventtime.BoundedOutOfOrdernessWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarks;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarks.WatermarkUpdateListener;
import org.apache.flink.streaming.runtime.operators.TimestampsAndWatermarksOperatorFactory;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.tasks.TestProcessingTimeService;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import tideline.oracle.Case;
import tideline.oracle.Event;
import tideline.oracle.Query;

/** One parallel reader of the topic, with Flink's own code to make its watermarks. */
interface Subtask extends AutoCloseable {
    void setClock(long now) throws Exception;

    void read(Event event) throws Exception;

    @Override
    default void close() throws Exception {}

    static Subtask open(Case test, int index, Channel channel) throws Exception {
        return test.query().afterSource() ? new AfterSource(test, channel) : new AtSource(test, index, channel);
    }

    private static WatermarkStrategy<Event> strategy(Query query) {
        var lag = ofMillis(query.lag());
        WatermarkStrategy<Event> strategy = !query.everyRecord()
                ? WatermarkStrategy.forBoundedOutOfOrderness(lag)
                : context -> new BoundedOutOfOrdernessWatermarks<>(lag) {
                    @Override
                    public void onEvent(Event event, long timestamp, WatermarkOutput output) {
                        super.onEvent(event, timestamp, output);
                        onPeriodicEmit(output);
                    }
                };
        return query.idle() == null ? strategy : strategy.withIdleness(ofMillis(query.idle()));
    }

    private static long period(Query query) {
        return query.period() != null
                ? query.period()
                : PipelineOptions.AUTO_WATERMARK_INTERVAL.defaultValue().toMillis();
    }

    /** What {@code fromSource(source, strategy, name)} runs: a generator for each split. */
    final class AtSource implements Subtask {
        /** The listener only feeds metrics and split alignment. */
        private static final WatermarkUpdateListener DEAF = (WatermarkUpdateListener) Proxy.newProxyInstance(
                Subtask.class.getClassLoader(),
                new Class<?>[] {WatermarkUpdateListener.class},
                (proxy, method, args) -> null);

        private final TestProcessingTimeService time = new TestProcessingTimeService();
        private final ReaderOutput<Event> output;

        AtSource(Case test, int index, Channel channel) throws Exception {
            var query = test.query();
            var metrics = UnregisteredMetricGroups.createUnregisteredTaskMetricGroup();
            time.setCurrentTime(test.start());
            var clock = time.getClock();
            var logic = TimestampsAndWatermarks.createProgressiveEventTimeLogic(
                    strategy(query), metrics, time, period(query), clock, clock, metrics.getIOMetricGroup());
            output = logic.createMainOutput((Channel) element -> {
                if (!element.isRecord() || query.keeps(element.<Event>asRecord().getValue().value())) {
                    channel.send(element);
                }
            }, DEAF);
            for (int partition = index; partition < test.partitions(); partition += query.parallelism()) {
                output.createOutputForSplit(Integer.toString(partition));
            }
            logic.startPeriodicWatermarkEmits();
        }

        @Override
        public void setClock(long now) throws Exception {
            time.setCurrentTime(now);
        }

        @Override
        public void read(Event event) {
            output.createOutputForSplit(Integer.toString(event.partition())).collect(event, event.timestamp());
        }
    }

    /** What {@code assignTimestampsAndWatermarks(strategy)} runs, behind the filter. */
    final class AfterSource implements Subtask {
        private final OneInputStreamOperatorTestHarness<Event, Event> harness;
        private final Query query;
        private final Channel channel;

        AfterSource(Case test, Channel channel) throws Exception {
            this.query = test.query();
            this.channel = channel;
            harness = new OneInputStreamOperatorTestHarness<>(
                    new TimestampsAndWatermarksOperatorFactory<>(strategy(query), true));
            harness.getExecutionConfig().setAutoWatermarkInterval(period(query));
            harness.setProcessingTime(test.start());
            harness.open();
        }

        @Override
        public void setClock(long now) throws Exception {
            harness.setProcessingTime(now);
            forward();
        }

        @Override
        public void read(Event event) throws Exception {
            if (query.keeps(event.value())) {
                harness.processElement(event, event.timestamp());
                forward();
            }
        }

        @Override
        public void close() throws Exception {
            harness.close();
        }

        private void forward() throws Exception {
            for (Object element; (element = harness.getOutput().poll()) != null; ) {
                channel.send((StreamElement) element);
            }
        }
    }
}
