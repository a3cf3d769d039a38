// input: numbers
public class Statistics {
    public static class Tally {
        public int count;
        public double sum;
        public long greatest = 3;
    }

    public static void build(StreamsBuilder builder) {
        builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()))
            .groupByKey()
            .windowedBy(SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(2), Duration.ofSeconds(4)))
            .aggregate(Tally::new, (key, value, tally) -> {
                tally.count++;
                tally.sum += value / 10.0;
                tally.greatest = Math.max(tally.greatest, value);
                return tally;
            }, (key, one, two) -> {
                one.count += two.count;
                one.sum += two.sum;
                one.greatest = Math.max(one.greatest, two.greatest);
                return one;
            }, Materialized.with(Serdes.String(), Fixtures.serde(Tally.class)))
            .toStream()
            .mapValues(tally -> tally == null ? "gone" : tally.count + " " + tally.sum + " " + tally.greatest)
            .to("output");
    }
}
