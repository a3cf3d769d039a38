// input: trades with plain results
record Trade(String user, int qty) implements Serializable {}
p.readFrom(Fixtures.stream(Trade.class))
 .withoutTimestamps()
 .groupingKey(Trade::user)
 .mapStateful(LongAccumulator::new, (total, user, trade) -> total.add(trade.qty()).get() % 2 == 0 ? tuple2(user, total.get()).toString() : null)
 .writeTo(Fixtures.jetSink());
