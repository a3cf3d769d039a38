package tideline.oracle.broker;

import java.util.List;

/** Things that happen to a topic and its one consumer group. The group comes to rest after each. */
record GroupCase(int partitions, Assignor assignor, boolean earliest, Commit commit, int batch, List<Action> actions) {
    enum Assignor { Range, RoundRobin, Sticky, CooperativeSticky }

    enum Commit {
        /** Auto-commit, with an interval that has passed at every poll. */
        Auto,
        /** Auto-commit, with an interval that never passes. */
        AutoRarely,
        Before,
        After
    }

    /** Either a key or a partition. */
    record Sent(String key, Integer partition) {}

    /**
     * The parts that are present apply in this order. A member that crashes first processes up to
     * {@code after} of the records.
     */
    record Action(Integer grow, List<Sent> send, String join, String leave, String crash, int after) {}

    record Position(int partition, long offset) {}

    record Processed(String member, int partition, long offset) {}

    /** What followed from one action. Owners and committed offsets go by partition, with null for none. */
    record Phase(List<Position> placed, List<Processed> processed, List<String> owners, List<Long> committed) {}
}
