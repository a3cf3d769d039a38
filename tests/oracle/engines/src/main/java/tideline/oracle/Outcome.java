package tideline.oracle;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** What an engine did with a case. */
public final class Outcome {
    /** A timer's result has no cause, and a tombstone has no values. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    public record Result(
            Integer cause, String key, Long start, Long end, long timestamp, List<Object> values, boolean early) {}

    public final List<Result> results = new ArrayList<>();

    /** The numbers of the records that the engine counted or logged as dropped. */
    public final SortedSet<Integer> dropped = new TreeSet<>();

    /** Why the engine would not build the job, or failed it. */
    public String refused;

    public static Outcome refusal(Throwable failure) {
        var outcome = new Outcome();
        outcome.refused = failure + (failure.getCause() == null ? "" : " from " + failure.getCause());
        return outcome;
    }
}
