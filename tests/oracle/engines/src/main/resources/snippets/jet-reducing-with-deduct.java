// input: numbers
p.readFrom(Fixtures.stream(Long.class))
 .withNativeTimestamps(1000)
 .groupingKey(n -> n % 2)
 .window(WindowDefinition.sliding(3000, 1000))
 .aggregate(reducing(0L, (Long n) -> n % 3 - 1, Long::sum, (a, b) -> a - b))
 .writeTo(Fixtures.jetSink());
