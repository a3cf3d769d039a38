// input: trades
public class Extracting {
    public record Trade(String user, long ts, int qty) {}

    public static class Earlier implements TimestampExtractor {
        @Override
        public long extract(ConsumerRecord<Object, Object> record, long partitionTime) {
            final Trade trade = (Trade) record.value();
            return trade.ts() - 100L * trade.qty();
        }
    }

    public static void build(StreamsBuilder builder, Properties props) {
        props.put(StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, Earlier.class);
        props.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        trades(builder).selectKey((key, trade) -> trade.user())
            .groupByKey(Grouped.with(Serdes.String(), Fixtures.serde(Trade.class)))
            .windowedBy(SessionWindows.ofInactivityGapAndGrace(Duration.ofMillis(1800), Duration.ofMillis(500)))
            .count()
            .toStream()
            .to("output");
    }

    private static KStream<String, Trade> trades(StreamsBuilder builder) {
        return builder.stream(List.of("input"), Consumed.with(Serdes.String(), Fixtures.serde(Trade.class)));
    }
}
