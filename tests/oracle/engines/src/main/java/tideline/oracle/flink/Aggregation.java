package tideline.oracle.flink;

import static java.time.Duration.ofMillis;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.ProcessingTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingProcessingTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import tideline.oracle.Query;
import tideline.oracle.Totals;

/** The keyed step of a query in the DataStream API. */
public final class Aggregation {
    /** A record's contribution on the way in, and a result on the way out. */
    public record Tally(int number, String key, Long start, Long end, Totals totals) {}

    static final OutputTag<Tally> LATE = new OutputTag<>("late") {};

    static DataStream<Tally> of(KeyedStream<Tally, String> groups, Query.Window window) {
        if (window == null) {
            return groups.reduce((a, b) -> new Tally(b.number, b.key, null, null, a.totals.plus(b.totals)));
        }
        if (window.kind() != Query.Kind.Count) {
            var windows = groups.window(assigner(window));
            return aggregate(windows.allowedLateness(ofMillis(window.lateness())).sideOutputLateData(LATE));
        }
        return aggregate(window.size() == window.advance()
                ? groups.countWindow(window.size())
                : groups.countWindow(window.size(), window.advance()));
    }

    public static WindowAssigner<Object, TimeWindow> assigner(Query.Window window) {
        var size = ofMillis(window.size());
        var slide = ofMillis(window.advance());
        boolean clock = window.processingTime();
        return switch (window.kind()) {
            case Tumbling -> clock ? TumblingProcessingTimeWindows.of(size) : TumblingEventTimeWindows.of(size);
            case Hopping -> clock
                    ? SlidingProcessingTimeWindows.of(size, slide)
                    : SlidingEventTimeWindows.of(size, slide);
            case Session -> clock ? ProcessingTimeSessionWindows.withGap(size) : EventTimeSessionWindows.withGap(size);
            default -> throw new IllegalArgumentException("Flink has no " + window.kind() + " time windows");
        };
    }

    private static <W extends Window> DataStream<Tally> aggregate(WindowedStream<Tally, String, W> windows) {
        return windows.aggregate(new Add(), new Label<W>());
    }

    private static final class Add implements AggregateFunction<Tally, Totals, Totals> {
        @Override
        public Totals createAccumulator() {
            return Totals.EMPTY;
        }

        @Override
        public Totals add(Tally tally, Totals totals) {
            return totals.plus(tally.totals);
        }

        @Override
        public Totals getResult(Totals totals) {
            return totals;
        }

        @Override
        public Totals merge(Totals a, Totals b) {
            return a.plus(b);
        }
    }

    private static final class Label<W extends Window> implements WindowFunction<Totals, Tally, String, W> {
        @Override
        public void apply(String key, W window, Iterable<Totals> input, Collector<Tally> out) {
            var totals = input.iterator().next();
            out.collect(window instanceof TimeWindow span
                    ? new Tally(0, key, span.getStart(), span.getEnd(), totals)
                    : new Tally(0, key, null, null, totals));
        }
    }
}
