// input: lines
DataStream<String> lines = env.fromData(Fixtures.records(String.class));
lines.map(line -> {
        String[] f = line.split(",");
        int price = Integer.parseInt(f[1]);
        return Tuple5.of(f[0], price * 600000000, Long.parseLong(f[2]), price / -10.0, price);
    })
    .returns(Types.TUPLE(Types.STRING, Types.INT, Types.LONG, Types.DOUBLE, Types.INT))
    .assignTimestampsAndWatermarks(WatermarkStrategy.<Tuple5<String, Integer, Long, Double, Integer>>forBoundedOutOfOrderness(Duration.ofSeconds(1))
        .withTimestampAssigner((t, previous) -> t.f2))
    .keyBy(t -> t.f0)
    .window(SlidingEventTimeWindows.of(Duration.ofSeconds(6), Duration.ofSeconds(2)))
    .reduce((a, b) -> Tuple5.of(b.f0, a.f1 + b.f1, Math.max(a.f2, b.f2), a.f3 + b.f3, b.f4))
    .sinkTo(Fixtures.sink());
