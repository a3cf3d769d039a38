// input: trades
record Trade(String user, int price, long ts) {}
env.fromSource(Fixtures.source(Trade.class),
        WatermarkStrategy.<Trade>forBoundedOutOfOrderness(Duration.ofMillis(500)).withTimestampAssigner((t, ts) -> t.ts()), "trades")
    .keyBy(Trade::user)
    .window(TumblingEventTimeWindows.of(Duration.ofSeconds(8)))
    .process(new ProcessWindowFunction<Trade, Tuple4<String, Long, Integer, Integer>, String, TimeWindow>() {
        @Override
        public void process(String key, Context ctx, Iterable<Trade> trades, Collector<Tuple4<String, Long, Integer, Integer>> out) {
            int count = 0, rises = 0;
            Trade last = null;
            for (Trade trade : trades) {
                if (trade.price() == 1) continue;
                if (last != null && trade.price() > last.price()) {
                    rises++;
                }
                last = trade;
                if (++count == 3) break;
            }
            out.collect(Tuple4.of(key, ctx.window().getEnd(), count, rises));
        }
    })
    .sinkTo(Fixtures.sink());
