package tideline.oracle.broker;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.StringDeserializer;
import tideline.oracle.broker.GroupCase.Commit;
import tideline.oracle.broker.GroupCase.Processed;

/** A Java consumer with the usual poll loop. */
final class Member implements ConsumerRebalanceListener {
    /** The machine stalled for so long that the broker took a live member for dead. */
    static final class Expelled extends RuntimeException {}

    final String name;
    private final Commit commit;
    private final KafkaConsumer<String, String> consumer;
    private int untilCrash = Integer.MAX_VALUE;
    private boolean expelled;

    Member(String name, String topic, GroupCase test, Map<String, Object> config) {
        this.name = name;
        commit = test.commit();
        config.put("group.id", topic);
        config.put("client.id", name);
        config.put("partition.assignment.strategy", "org.apache.kafka.clients.consumer." + test.assignor() + "Assignor");
        config.put("auto.offset.reset", test.earliest() ? "earliest" : "latest");
        config.put("enable.auto.commit", commit == Commit.Auto || commit == Commit.AutoRarely);
        config.put("auto.commit.interval.ms", commit == Commit.Auto ? 0 : Integer.MAX_VALUE);
        config.put("max.poll.records", test.batch());
        config.put("metadata.max.age.ms", 100);
        consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of(topic), this);
    }

    void crashAfter(int records) {
        untilCrash = records;
    }

    /** Polls and processes one batch. False if the member crashed within it. */
    boolean poll(List<Processed> processed) {
        // With no wait, a poll commits at most once, as it does when the interval is longer than the wait.
        var records = consumer.poll(Duration.ZERO);
        if (expelled) {
            throw new Expelled();
        }
        if (commit == Commit.Before) {
            commit(records.isEmpty());
        }
        for (var record : records) {
            if (untilCrash-- == 0) {
                crash();
                return false;
            }
            processed.add(new Processed(name, record.partition(), record.offset()));
        }
        if (commit == Commit.After) {
            commit(records.isEmpty());
        }
        return true;
    }

    /** Every turn of the loop commits. An empty one loses nothing if a rebalance gets in the way. */
    private void commit(boolean empty) {
        try {
            consumer.commitSync();
        } catch (RebalanceInProgressException | CommitFailedException refusal) {
            if (!empty) {
                throw new Expelled();
            }
        }
    }

    Set<TopicPartition> assignment() {
        return consumer.assignment();
    }

    boolean hasReadTo(Map<TopicPartition, Long> ends) {
        return assignment().stream().allMatch(partition -> consumer.position(partition) == ends.get(partition));
    }

    void rewind() {
        consumer.seekToBeginning(assignment());
        onPartitionsAssigned(assignment());
    }

    void leave() {
        consumer.close();
    }

    /** Goes without a word. Seeking first forgets the positions, which closing would commit. */
    void crash() {
        consumer.seekToEnd(assignment());
        consumer.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.REMAIN_IN_GROUP));
    }

    /** Finds every position before anything is read, so that a first commit covers the same partitions in each run. */
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        partitions.forEach(consumer::position);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        expelled = true;
    }
}
