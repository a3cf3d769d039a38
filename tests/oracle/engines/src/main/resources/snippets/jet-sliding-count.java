// input: trades
public class Activity {
    private static final int WINDOW_MILLIS = 6_000, STEP_MILLIS = WINDOW_MILLIS / 3;

    public static class Trade implements Serializable {
        private String user;
        private long ts;

        public String getUser() { return user; }
        public long getTs() { return ts; }
    }

    public static Pipeline build() {
        Pipeline pipeline = Pipeline.create();
        StreamStage<Trade> trades = pipeline.readFrom(Fixtures.stream(Trade.class)).withTimestamps(Trade::getTs, 500).setName("trades");
        trades.window(sliding(WINDOW_MILLIS, STEP_MILLIS)).groupingKey(Trade::getUser).aggregate(counting()).writeTo(Fixtures.jetSink());
        return pipeline;
    }
}
