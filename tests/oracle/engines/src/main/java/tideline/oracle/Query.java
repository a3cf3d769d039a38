package tideline.oracle;

import java.io.Serializable;
import java.util.List;

/** A null setting is left to the engine's own default. */
public record Query(
        Long atLeast,
        Grouping grouping,
        Window window,
        List<Aggregate> aggregates,
        Emit emit,
        Long early,
        long lag,
        boolean everyRecord,
        Long period,
        Long idle,
        boolean afterSource,
        int parallelism,
        boolean cacheOff,
        Long commit)
        implements Serializable {

    public enum Grouping { Key, Remainder, Together }

    public enum Aggregate { Rows, Count, Sum, Avg, Min, Max, First, Last }

    public enum Emit { Updates, Final, Suppress }

    public enum Kind { Tumbling, Hopping, Sliding, Session, Count }

    /** The size of a session is its gap. A count window's size and advance are in records. */
    public record Window(
            Kind kind, long size, long advance, boolean processingTime, long grace, long lateness, Long retention)
            implements Serializable {}

    /** The key of the one group that holds every record. */
    private static final String EVERYTHING = "*";

    public boolean keeps(Long value) {
        return atLeast == null || (value != null && value >= atLeast);
    }

    public String groupOf(String key, Long value) {
        return switch (grouping) {
            case Key -> key;
            case Remainder -> value == null ? null : Long.toString(value % 3);
            case Together -> EVERYTHING;
        };
    }

    public String resultKey(String group) {
        return grouping == Grouping.Together ? null : group;
    }

    public boolean byProcessingTime() {
        return window != null && window.processingTime();
    }
}
