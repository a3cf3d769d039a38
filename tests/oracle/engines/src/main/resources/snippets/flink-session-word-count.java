// input: lines
DataStream<String> lines = env.fromData(Fixtures.records(String.class));
lines.assignTimestampsAndWatermarks(WatermarkStrategy.<String>forBoundedOutOfOrderness(Duration.ofSeconds(2))
        .withTimestampAssigner((line, previous) -> Long.parseLong(line.split(",")[2])))
    .map(line -> Tuple2.of(line.split(",")[0], 1))
    .returns(Types.TUPLE(Types.STRING, Types.INT))
    .keyBy(t -> t.f0)
    .window(EventTimeSessionWindows.withGap(Duration.ofSeconds(2)))
    .sum(1)
    .sinkTo(Fixtures.sink());
