// input: numbers
Materialized<String, Long, SessionStore<Bytes, byte[]>> store = Materialized.as("sessions");
store.withCachingDisabled();
store.withRetention(Duration.ofMinutes(1));
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .groupByKey()
    .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofSeconds(2)))
    .count(Named.as("count"), store)
    .toStream()
    .to("output");
