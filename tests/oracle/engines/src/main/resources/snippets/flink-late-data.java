// input: trades
public class LateTrades {
    public static class Trade {
        public String user, symbol;
        public int price, qty;
        public double rate;
        public long ts;
    }

    static final OutputTag<Trade> LATE = new OutputTag<Trade>("late") {};

    public static void build(StreamExecutionEnvironment env) {
        DataStream<Trade> trades = env.fromData(Fixtures.records(Trade.class));
        WindowedStream<Trade, String, TimeWindow> windows = trades
            .assignTimestampsAndWatermarks(WatermarkStrategy.<Trade>forMonotonousTimestamps().withTimestampAssigner((t, ts) -> t.ts))
            .keyBy(t -> t.user)
            .window(TumblingEventTimeWindows.of(Duration.ofSeconds(2)));
        windows.allowedLateness(Duration.ofMillis(700));
        windows.sideOutputLateData(LATE);
        SingleOutputStreamOperator<Trade> sums = windows.reduce((a, b) -> {
            a.qty += b.qty;
            a.rate = Math.max(a.rate, b.rate);
            return a;
        });
        sums.sinkTo(Fixtures.sink());
        sums.getSideOutput(LATE).map(t -> t.user + " at " + t.ts).sinkTo(Fixtures.sink());
    }
}
