// input: trades
record Trade(String symbol, int price, long ts) implements Serializable {}
p.readFrom(Fixtures.stream(Trade.class))
 .withoutTimestamps()
 .filter(t -> t.price() != 4)
 .addTimestamps(Trade::ts, 0)
 .groupingKey(Trade::symbol)
 .window(WindowDefinition.sliding(4000, 2000))
 .aggregate(maxBy(ComparatorEx.<Trade>comparingInt(t -> t.price() / 3)).andThen(Trade::ts))
 .writeTo(Fixtures.jetSink());
