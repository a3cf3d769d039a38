// input: numbers
builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
    .filter(new Predicate<String, Long>() {
        @Override
        public boolean test(String key, Long value) {
            return !key.equalsIgnoreCase("CAROL") && value >= 2;
        }
    })
    .groupByKey()
    .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(10)))
    .aggregate(new Initializer<Double>() {
        public Double apply() { return 0d; }
    }, new Aggregator<String, Long, Double>() {
        public Double apply(String key, Long value, Double smoothed) {
            return smoothed * .9 + (double) value / 10;
        }
    }, Materialized.with(Serdes.String(), Serdes.Double()))
    .toStream()
    .to("output");
