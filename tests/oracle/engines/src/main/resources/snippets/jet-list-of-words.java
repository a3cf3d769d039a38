// input: words
p.readFrom(Fixtures.stream(String.class))
 .withNativeTimestamps(0)
 .groupingKey(wholeItem())
 .window(tumbling(TimeUnit.MILLISECONDS.convert(10, TimeUnit.SECONDS)))
 .aggregate(mapping(String::length, toList()))
 .filter(result -> result.result().size() > 1 && !result.isEarly())
 .writeTo(Fixtures.jetSink());
