// input: trades
record Trade(String user, int price) implements Serializable {}
p.readFrom(Fixtures.stream(Trade.class))
 .withNativeTimestamps(1_000)
 .window(WindowDefinition.tumbling(SECONDS.toMillis(3)))
 .aggregate(AggregateOperations.summingLong(Trade::price))
 .writeTo(Fixtures.jetSink());
