package tideline.oracle.broker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.serialization.StringSerializer;
import tideline.oracle.broker.GroupCase.Action;
import tideline.oracle.broker.GroupCase.Phase;
import tideline.oracle.broker.GroupCase.Position;
import tideline.oracle.broker.GroupCase.Processed;

/** Plays a case with real producers and consumers. The topic and the group share a name. */
final class Group implements AutoCloseable {
    private final Broker broker;
    private final GroupCase test;
    private final int sessionTimeout;
    private final String name;
    private final Map<String, Member> members = new TreeMap<>();
    private int partitions;

    private Group(Broker broker, GroupCase test, int sessionTimeout) {
        this.broker = broker;
        this.test = test;
        this.sessionTimeout = sessionTimeout;
        name = broker.newName();
        partitions = test.partitions();
    }

    /** A short session timeout makes crashes quick. On a machine too busy for it, the case starts again. */
    static List<Phase> run(Broker broker, GroupCase test) throws Exception {
        for (int timeout : new int[] {1_000, 6_000}) {
            try (var group = new Group(broker, test, timeout)) {
                return group.play();
            } catch (Member.Expelled stall) {
                System.err.println("A member missed its session timeout of " + timeout + " ms; starting again.");
            }
        }
        try (var group = new Group(broker, test, 45_000)) {
            return group.play();
        }
    }

    private List<Phase> play() throws Exception {
        broker.createTopic(name, partitions);
        var phases = new ArrayList<Phase>();
        for (var action : test.actions()) {
            phases.add(take(action));
        }
        return phases;
    }

    private Phase take(Action action) throws Exception {
        var processed = new ArrayList<Processed>();
        var placed = action.records() == null ? List.<Position>of() : send(action.records());
        switch (action.kind()) {
            case Send -> {}
            case Grow -> {
                partitions = action.partitions();
                broker.growTopic(name, partitions);
            }
            case Join -> {
                var config = broker.clientConfig();
                config.put("session.timeout.ms", sessionTimeout);
                members.put(action.member(), new Member(action.member(), name, test, config));
            }
            case Leave -> members.remove(action.member()).leave();
            case Rewind -> members.get(action.member()).rewind();
            case Crash -> {
                members.get(action.member()).crashAfter(action.after());
                settle(processed);
                Optional.ofNullable(members.remove(action.member())).ifPresent(Member::crash);
            }
        }
        settle(processed);
        return new Phase(placed, processed, byPartition(owners()), byPartition(committed()));
    }

    private List<Position> send(List<GroupCase.Sent> records) throws Exception {
        var receipts = new ArrayList<Future<RecordMetadata>>();
        try (var producer = broker.producer(new StringSerializer())) {
            for (var record : records) {
                receipts.add(producer.send(new ProducerRecord<>(name, record.partition(), record.key(), "1")));
            }
        }
        var placed = new ArrayList<Position>();
        for (var receipt : receipts) {
            placed.add(new Position(receipt.get().partition(), receipt.get().offset()));
        }
        return placed;
    }

    private void settle(List<Processed> processed) throws Exception {
        var ends = broker.logEnds(name, partitions);
        Broker.await("the group to come to rest in " + test, () -> {
            members.values().removeIf(member -> !member.poll(processed));
            return atRest(ends);
        });
    }

    private boolean atRest(Map<TopicPartition, Long> ends) throws Exception {
        if (members.isEmpty()) {
            return roster().filter(Map::isEmpty).isPresent();
        }
        var assignments = new HashMap<String, Set<TopicPartition>>();
        members.forEach((member, consumer) -> assignments.put(member, consumer.assignment()));
        return owners().size() == partitions
                && members.values().stream().allMatch(member -> member.hasReadTo(ends))
                && roster().filter(assignments::equals).isPresent()
                && (test.commit() == GroupCase.Commit.AutoRarely || committed().equals(ends));
    }

    /** The assignment as the broker has it, unless the group is rebalancing. */
    private Optional<Map<String, Set<TopicPartition>>> roster() throws Exception {
        var roster = new HashMap<String, Set<TopicPartition>>();
        try {
            var group = broker.admin.describeConsumerGroups(List.of(name)).all().get().get(name);
            group.members().forEach(member -> roster.put(member.clientId(), member.assignment().topicPartitions()));
            boolean steady = group.groupState() == GroupState.STABLE || group.groupState() == GroupState.EMPTY;
            return steady ? Optional.of(roster) : Optional.empty();
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof GroupIdNotFoundException) {
                return Optional.of(roster);
            }
            throw failure;
        }
    }

    private Map<TopicPartition, String> owners() {
        var owners = new HashMap<TopicPartition, String>();
        members.values().forEach(member -> member.assignment().forEach(owned -> owners.put(owned, member.name)));
        return owners;
    }

    private Map<TopicPartition, Long> committed() throws Exception {
        var offsets = new HashMap<TopicPartition, Long>();
        var stored = broker.admin.listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata().get();
        stored.forEach((partition, commit) -> offsets.put(partition, commit.offset()));
        return offsets;
    }

    private <T> List<T> byPartition(Map<TopicPartition, T> items) {
        return IntStream.range(0, partitions).mapToObj(index -> items.get(new TopicPartition(name, index))).toList();
    }

    @Override
    public void close() {
        members.values().forEach(Member::leave);
    }
}
