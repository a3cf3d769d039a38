// input: trades
record Trade(int price, long ts) {}
DataStream<Trade> trades = env.fromData(Fixtures.records(Trade.class));
trades.assignTimestampsAndWatermarks(WatermarkStrategy.<Trade>forMonotonousTimestamps().withTimestampAssigner((t, ts) -> t.ts() / 1000 * 1000))
    .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(3)))
    .aggregate(new AggregateFunction<Trade, long[], Long>() {
        public long[] createAccumulator() { return new long[2]; }
        public long[] add(Trade trade, long[] acc) { acc[0] += trade.price(); acc[1]++; return acc; }
        public Long getResult(long[] acc) { return acc[0] / acc[1]; }
        public long[] merge(long[] a, long[] b) { return null; }
    })
    .sinkTo(Fixtures.sink());
