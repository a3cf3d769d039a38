package tideline.oracle.broker;

import static java.util.Map.entry;

import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A single-node KRaft cluster inside this JVM, on loopback only. */
public final class Broker implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    public final String address;
    final Admin admin;
    private final KafkaRaftServer server;
    private int names;

    public Broker(Path scratch) throws Exception {
        String controller;
        var loopback = InetAddress.getByName("127.0.0.1");
        try (var first = new ServerSocket(0, 1, loopback); var second = new ServerSocket(0, 1, loopback)) {
            address = "127.0.0.1:" + first.getLocalPort();
            controller = "127.0.0.1:" + second.getLocalPort();
        }
        var logs = scratch.resolve("broker").toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .setControllerListenerName("CONTROLLER")
                .setMetadataLogDirectory(logs)
                .addDirectory(logs)
                .run();
        server = new KafkaRaftServer(new KafkaConfig(config(controller, logs)), Time.SYSTEM);
        server.startup();
        admin = Admin.create(clientConfig());
    }

    private Map<String, String> config(String controller, String logs) {
        return Map.ofEntries(
                entry("process.roles", "broker,controller"),
                entry("node.id", "1"),
                entry("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller),
                entry("controller.listener.names", "CONTROLLER"),
                entry("controller.quorum.voters", "1@" + controller),
                entry("log.dirs", logs),
                // Records stamped in 1970 would be deleted at once.
                entry("log.retention.ms", "-1"),
                entry("log.retention.check.interval.ms", Long.toString(Duration.ofDays(1).toMillis())),
                entry("log.initial.task.delay.ms", Long.toString(Duration.ofDays(1).toMillis())),
                entry("log.cleaner.dedupe.buffer.size", "2097152"),
                entry("auto.create.topics.enable", "false"),
                entry("offsets.topic.num.partitions", "1"),
                entry("offsets.topic.replication.factor", "1"),
                entry("group.initial.rebalance.delay.ms", "0"),
                entry("group.min.session.timeout.ms", "100"));
    }

    /** Short waits, so that clients notice changes soon. */
    Map<String, Object> clientConfig() {
        return new HashMap<>(Map.of(
                "bootstrap.servers", address,
                "retry.backoff.ms", 10,
                "fetch.max.wait.ms", 10,
                "heartbeat.interval.ms", 50));
    }

    /** A producer that sends only when flushed, so that a partition's records become visible together. */
    <V> KafkaProducer<String, V> producer(Serializer<V> values) {
        var config = clientConfig();
        config.put("linger.ms", 60_000);
        return new KafkaProducer<>(config, new StringSerializer(), values);
    }

    String newName() {
        return "case-" + ++names;
    }

    void createTopic(String topic, int partitions) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
        awaitLeaders(topic, partitions);
    }

    void growTopic(String topic, int partitions) throws Exception {
        admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all().get();
        awaitLeaders(topic, partitions);
    }

    Map<TopicPartition, Long> logEnds(String topic, int partitions) throws Exception {
        var wanted = IntStream.range(0, partitions)
                .boxed()
                .collect(Collectors.toMap(index -> new TopicPartition(topic, index), index -> OffsetSpec.latest()));
        var ends = new HashMap<TopicPartition, Long>();
        admin.listOffsets(wanted).all().get().forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    private void awaitLeaders(String topic, int partitions) throws Exception {
        await("the creation of " + topic, () -> admin.listTopics().names().get().contains(topic));
        logEnds(topic, partitions);
    }

    static void await(String what, Callable<Boolean> done) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!done.call()) {
            if (System.nanoTime() > deadline) {
                throw new TimeoutException("waited " + PATIENCE.toSeconds() + " s for " + what);
            }
            Thread.sleep(1);
        }
    }

    @Override
    public void close() {
        admin.close();
        server.shutdown();
        server.awaitShutdown();
    }
}
