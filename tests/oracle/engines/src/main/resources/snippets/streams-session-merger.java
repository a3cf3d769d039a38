// input: numbers
var gap = SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(2), Duration.ofSeconds(4));
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .groupByKey()
    .windowedBy(gap)
    .aggregate(() -> "start",
        (key, value, path) -> path + ">" + value,
        (key, one, two) -> "(" + one + "|" + two + ")" + key.charAt(0),
        Materialized.with(Serdes.String(), Serdes.String()))
    .toStream()
    .filter((key, path) -> path != null)
    .to("output");
