// input: numbers
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .groupByKey()
    .windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(4)))
    .aggregate(() -> 7L, (k, v, hash) -> hash * 1_000_003L ^ v, Materialized.with(Serdes.String(), Serdes.Long()))
    .toStream()
    .to("output");
