// input: numbers
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .groupByKey()
    .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofSeconds(5), Duration.ofMillis(1_500)))
    .count(Materialized.as("counts"))
    .toStream()
    .to("output");
