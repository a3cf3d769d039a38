package tideline.oracle;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.ArrayList;
import java.util.List;

/**
 * One query over one topic. The wall clock runs from the first arrival to {@code until}, and every
 * arrival and timer falls on a multiple of {@code tick} from its start.
 */
@JsonIgnoreProperties("engine")
public record Case(int partitions, List<Event> records, Query query, long tick, long until, boolean ends) {

    /** The clock moves to {@code at}, or else a record arrives then. */
    public record Step(long at, Event event) {
        public Integer cause() {
            return event == null ? null : event.number();
        }
    }

    public long start() {
        return records.get(0).at();
    }

    /** A timer that is due at the instant of an arrival goes first. */
    public List<Step> steps() {
        var steps = new ArrayList<Step>();
        int next = 0;
        for (long now = start(); now <= until; now += tick) {
            steps.add(new Step(now, null));
            for (; next < records.size() && records.get(next).at() == now; next++) {
                steps.add(new Step(now, records.get(next)));
            }
        }
        if (next < records.size()) {
            throw new IllegalArgumentException(records.get(next) + " arrives between ticks");
        }
        return steps;
    }
}
