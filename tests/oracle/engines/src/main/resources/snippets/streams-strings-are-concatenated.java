// input: numbers as text
props.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.String().getClass().getName());
builder.<String, String>stream("input")
    .groupByKey()
    .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.parse("PT2.5S")))
    .reduce((left, right) -> left + right)
    .toStream()
    .to("output", Produced.keySerde(WindowedSerdes.sessionWindowedSerdeFrom(String.class)));
props.put("default.value.serde", Serdes.StringSerde.class);
