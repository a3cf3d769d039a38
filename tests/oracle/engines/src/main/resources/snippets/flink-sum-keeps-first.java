// input: trades
public class Takings {
    public static class Trade {
        public String user, symbol;
        public int price, qty;
        public double rate;
        public long ts;
    }

    public static void build(StreamExecutionEnvironment env) {
        WatermarkStrategy<Trade> strategy = WatermarkStrategy.<Trade>forMonotonousTimestamps()
            .withTimestampAssigner(new SerializableTimestampAssigner<Trade>() {
                @Override
                public long extractTimestamp(Trade trade, long recordTimestamp) {
                    return trade.ts;
                }
            });
        DataStream<Trade> trades = env.fromSource(Fixtures.source(Trade.class), strategy, "trades").name("source").uid("source");
        trades.keyBy(trade -> trade.symbol)
            .window(TumblingEventTimeWindows.of(Duration.ofSeconds(6)))
            .sum("price")
            .sinkTo(Fixtures.sink());
    }
}
