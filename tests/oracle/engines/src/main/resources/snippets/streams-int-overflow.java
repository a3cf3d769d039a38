// input: numbers
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .mapValues(v -> v.intValue() * 500_000_000 / 3 + (-7 % v.intValue() >>> 28))
    .groupByKey(Grouped.with(Serdes.String(), Serdes.Integer()))
    .reduce(Integer::sum)
    .toStream()
    .to("output");
