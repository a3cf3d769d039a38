package tideline.oracle.broker;

import com.fasterxml.jackson.annotation.JsonFormat;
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

    enum Kind { Send, Grow, Join, Leave, Rewind, Crash }

    /** In a crash the records are sent, and the member processes up to {@code after} of them. */
    record Action(Kind kind, String member, List<Sent> records, int after, int partitions) {}

    /** Either a key or a partition. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Sent(String key, Integer partition) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Position(int partition, long offset) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Processed(String member, int partition, long offset) {}

    /** What followed from one action. Owners and committed offsets go by partition, with null for none. */
    record Phase(List<Position> placed, List<Processed> processed, List<String> owners, List<Long> committed) {}
}
