// input: trades
public class Averages {
    public record Trade(String user, int price, long ts) {}

    private static class Average implements AggregateFunction<Trade, Tuple2<Long, Long>, Double> {
        @Override public Tuple2<Long, Long> createAccumulator() { return new Tuple2<>(0L, 0L); }
        @Override public Tuple2<Long, Long> add(Trade t, Tuple2<Long, Long> acc) { return new Tuple2<>(acc.f0 + t.price(), acc.f1 + 1L); }
        @Override public Double getResult(Tuple2<Long, Long> acc) { return ((double) acc.f0) / acc.f1; }
        @Override public Tuple2<Long, Long> merge(Tuple2<Long, Long> a, Tuple2<Long, Long> b) { return new Tuple2<>(a.f0 + b.f0, a.f1 + b.f1); }
    }

    private static class Describe extends ProcessWindowFunction<Double, String, String, TimeWindow> {
        @Override
        public void process(String user, Context context, Iterable<Double> averages, Collector<String> out) {
            Double average = averages.iterator().next();
            if (average > 2) {
                out.collect(user + " " + context.window() + " " + average);
            }
        }
    }

    public static void build(StreamExecutionEnvironment env) {
        env.fromSource(Fixtures.source(Trade.class), watermarks(2), "trades")
            .keyBy(Trade::user)
            .window(EventTimeSessionWindows.withGap(Duration.ofMillis(2500)))
            .aggregate(new Average(), new Describe())
            .sinkTo(Fixtures.sink());
    }

    static WatermarkStrategy<Trade> watermarks(int seconds) {
        return WatermarkStrategy.<Trade>forBoundedOutOfOrderness(Duration.ofSeconds(seconds)).withTimestampAssigner((t, ts) -> t.ts());
    }
}
