// input: trades
public class Volumes {
    public static class Trade {
        public long ts;
        public int qty, price;
        public double rate;
        public String symbol, user;
    }

    public static void build(StreamExecutionEnvironment env) {
        var late = WatermarkStrategy.<Trade>forBoundedOutOfOrderness(Duration.ofSeconds(1));
        env.fromSource(Fixtures.source(Trade.class), late.withTimestampAssigner((trade, previous) -> trade.ts), "trades")
            .keyBy(trade -> trade.user)
            .window(SlidingEventTimeWindows.of(Duration.ofSeconds(6), Duration.ofSeconds(3)))
            .sum("qty")
            .sinkTo(Fixtures.sink());
    }
}
