// input: trades
package com.example.trading;

import java.time.Duration;
import org.apache.kafka.streams.kstream.Suppressed.BufferConfig;

/** Averages each symbol's prices. */
public final class PriceAverages {
    private static final String IN = "input";
    private static final String OUT = "out" + "put";
    private static final Duration WINDOW = Duration.ofSeconds(Limits.SECONDS);
    private static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("averages");

    interface Limits {
        int SECONDS = 2 * 2;
    }

    public static class Trade {
        private String symbol;
        private int price;

        public String getSymbol() { return symbol; }
        public int getPrice() { return this.price; }
    }

    public static class Stats {
        public long count;
        public double sum;

        Stats add(Trade trade) {
            count++;
            this.sum += trade.getPrice();
            return this;
        }

        double mean() {
            if (count == 0) {
                return 0;
            }
            return sum / count;
        }
    }

    @SuppressWarnings({"unused", "resource"})
    public static Topology build() {
        final StreamsBuilder builder = new StreamsBuilder();
        builder.stream(IN, Consumed.with(Serdes.String(), Fixtures.serde(Trade.class)))
                .peek((key, trade) -> LOG.fine("got " + trade))
                .groupBy((key, trade) -> trade.getSymbol(), Grouped.with(Serdes.String(), Fixtures.serde(Trade.class)))
                .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, Duration.ZERO))
                .aggregate(Stats::new, (key, trade, stats) -> stats.add(trade),
                        Materialized.<String, Stats, WindowStore<Bytes, byte[]>>as("stats")
                                .withKeySerde(Serdes.String())
                                .withValueSerde(Fixtures.serde(Stats.class)))
                .suppress(Suppressed.untilWindowCloses(BufferConfig.unbounded()))
                .mapValues(Stats::mean)
                .toStream()
                .to(OUT);
        return builder.build();
    }

    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("usage: PriceAverages BROKERS");
            return;
        }
        Properties props = new Properties();
        props.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, args[0]);
        final CountDownLatch latch = new CountDownLatch(1);
        try (KafkaStreams streams = new KafkaStreams(build(), props)) {
            Runtime.getRuntime().addShutdownHook(new Thread("shutdown") {
                @Override
                public void run() {
                    streams.close();
                    latch.countDown();
                }
            });
            streams.start();
            latch.await();
        } catch (final Throwable e) {
            System.exit(1);
        }
    }
}
