// input: words
builder.stream("input", Consumed.with(Serdes.String(), Serdes.String()))
    .groupByKey()
    .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofSeconds(10), Duration.ofSeconds(10)))
    .aggregate(HashSet::new, (user, word, seen) -> {
        seen.add(word);
        return seen;
    }, Materialized.with(Serdes.String(), Fixtures.serde(HashSet.class)))
    .mapValues(seen -> seen.size())
    .toStream()
    .to("output");
