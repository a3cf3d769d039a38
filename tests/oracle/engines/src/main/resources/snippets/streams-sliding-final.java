// input: numbers
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
    .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(Duration.of(3, ChronoUnit.SECONDS), Duration.ofSeconds(1)))
    .emitStrategy(EmitStrategy.onWindowClose())
    .reduce((a, b) -> a > b ? a : b)
    .toStream()
    .to("output");
