// input: numbers
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .groupByKey()
    .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofSeconds(8), Duration.ofSeconds(2)))
    .aggregate(() -> 0L, (k, v, sum) -> sum + v, Materialized.with(Serdes.String(), Serdes.Long()))
    .filter((window, sum) -> sum % 2 == 1)
    .mapValues((window, sum) -> window + " has " + sum)
    .toStream((window, text) -> window.key())
    .to("output");
