package example;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutputMultiplexer;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.operators.TimestampsAndWatermarksOperator.WatermarkEmitter;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.clock.ManualClock;
import org.apache.flink.util.clock.RelativeClock;

/**
 * Plays records into a job on a local cluster. It runs the job's watermark strategy for each lane as a
 * source would, but on the scenario's clock, so that the test takes no time and always ends alike.
 */
final class Replay extends AbstractStreamOperator<Message> implements OneInputStreamOperator<Integer, Message> {
    /** Flink copies the functions of a job, so they find their lists here. */
    private static final Map<UUID, List<Message>> COLLECTED = new ConcurrentHashMap<>();

    private final List<Row> rows;
    private final long start;
    private final long until;
    private final boolean ends;
    private WatermarkStrategy<?> strategy = WatermarkStrategy.noWatermarks();
    private int lanes = 1;
    private long period = Long.MAX_VALUE / 2;
    private boolean byArrival;

    /** Unless the input ends, windows that are open when the clock stops stay open. */
    Replay(List<Row> rows, long start, long until, boolean ends) {
        this.rows = rows;
        this.start = start;
        this.until = until;
        this.ends = ends;
    }

    Replay withWatermarks(WatermarkStrategy<?> strategy, long period, int lanes) {
        this.strategy = strategy;
        this.period = period;
        this.lanes = lanes;
        return this;
    }

    /** Makes event time follow the clock, so that event-time windows act as processing-time ones do. */
    Replay byArrival() {
        byArrival = true;
        return this;
    }

    DataStream<Message> stream() {
        var env = StreamExecutionEnvironment.createLocalEnvironment(1, Loopback.config());
        return env.fromData(0).transform("replay", TypeInformation.of(Message.class), this);
    }

    /** A list that holds the stream's messages once the job has run. */
    static List<Message> collect(DataStream<Message> stream) {
        var id = UUID.randomUUID();
        COLLECTED.put(id, Collections.synchronizedList(new ArrayList<>()));
        stream.map(message -> COLLECTED.get(id).add(message)).sinkTo(new DiscardingSink<>());
        return COLLECTED.get(id);
    }

    @Override
    public void processElement(StreamRecord<Integer> trigger) {
        var watermarks = new Watermarks();
        for (var row : rows) {
            watermarks.advanceTo(row.arrives());
            output.collect(new StreamRecord<>(row.message(), row.message().timestamp()));
            watermarks.notice(row);
        }
        watermarks.advanceTo(until);
    }

    @Override
    public void processWatermark(Watermark endOfInput) {
        if (ends) {
            output.emitWatermarkStatus(WatermarkStatus.ACTIVE);
            output.emitWatermark(endOfInput);
        }
    }

    private final class Watermarks implements WatermarkGeneratorSupplier.Context {
        private final ManualClock clock = new ManualClock();
        private final WatermarkOutputMultiplexer combined =
                new WatermarkOutputMultiplexer(new WatermarkEmitter(output));
        private final List<WatermarkGenerator<?>> generators = new ArrayList<>();
        private long lastTick = start;

        Watermarks() {
            for (int lane = 0; lane < lanes; lane++) {
                generators.add(strategy.createWatermarkGenerator(this));
                combined.registerNewOutput("" + lane);
            }
        }

        void notice(Row row) {
            if (row.lane() >= 0) {
                var laneOutput = combined.getImmediateOutput("" + row.lane());
                generators.get(row.lane()).onEvent(null, row.message().timestamp(), laneOutput);
            }
        }

        void advanceTo(long now) {
            if (byArrival) {
                output.emitWatermark(new Watermark(now - 1));
            }
            for (; now - lastTick >= period; lastTick += period) {
                clock.advanceTime(period, TimeUnit.MILLISECONDS);
                for (int lane = 0; lane < lanes; lane++) {
                    generators.get(lane).onPeriodicEmit(combined.getDeferredOutput("" + lane));
                }
                combined.onPeriodicEmit();
            }
        }

        @Override
        public MetricGroup getMetricGroup() {
            return Replay.this.getMetricGroup();
        }

        @Override
        public RelativeClock getInputActivityClock() {
            return clock;
        }
    }
}
