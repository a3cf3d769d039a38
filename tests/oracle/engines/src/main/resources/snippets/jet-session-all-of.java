// input: trades with plain results
record Trade(String user, int price, double rate) implements Serializable {}
p.readFrom(Fixtures.stream(Trade.class)).withNativeTimestamps(2000)
 .groupingKey(Trade::user)
 .window(WindowDefinition.session(2500))
 .aggregate(allOf(counting(), averagingLong(Trade::price), summingDouble(Trade::rate)))
 .map(r -> r.getKey() + " " + (r.end() - r.start()) + " " + r.result())
 .writeTo(Fixtures.jetSink());
