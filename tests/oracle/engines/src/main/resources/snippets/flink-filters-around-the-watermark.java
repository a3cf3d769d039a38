// input: trades
record Trade(String user, int price, int qty, long ts) {}
DataStream<Trade> trades = env.fromData(Fixtures.records(Trade.class));
trades.filter(t -> t.qty() > 1)
    .assignTimestampsAndWatermarks(WatermarkStrategy.<Trade>forMonotonousTimestamps().withTimestampAssigner((t, ts) -> t.ts()))
    .filter(t -> t.price() < 6)
    .map(t -> Tuple2.of(t.user(), 1L)).returns(new TypeHint<Tuple2<String, Long>>() {})
    .keyBy(pair -> pair.f0)
    .window(TumblingEventTimeWindows.of(Duration.ofSeconds(2)))
    .sum("f1")
    .sinkTo(Fixtures.sink());
