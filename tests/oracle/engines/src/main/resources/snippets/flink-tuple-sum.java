// input: lines
DataStream<String> lines = env.fromData(Fixtures.records(String.class));
lines.map(line -> {
        String[] f = line.split(",");
        return Tuple3.of(f[0], Integer.parseInt(f[1]), Long.parseLong(f[2]));
    })
    .returns(Types.TUPLE(Types.STRING, Types.INT, Types.LONG))
    .assignTimestampsAndWatermarks(WatermarkStrategy.<Tuple3<String, Integer, Long>>forBoundedOutOfOrderness(Duration.ofSeconds(1))
        .withTimestampAssigner((t, previous) -> t.f2))
    .keyBy(t -> t.f0)
    .window(SlidingEventTimeWindows.of(Duration.ofSeconds(5), Duration.ofSeconds(2)))
    .sum(1)
    .sinkTo(Fixtures.sink());
