package tideline.oracle.jet;

import java.util.Iterator;
import java.util.function.Function;
import tideline.oracle.Case;
import tideline.oracle.Event;
import tideline.oracle.Outcome;

/**
 * Takes a job through its case one step at a time, so that whatever comes out has a known cause.
 *
 * <p>The member has one cooperative thread, which calls every processor in turn. So the job is at
 * rest once enough rounds have passed without a result, however slowly the machine runs.
 */
final class Conductor {
    /** Twice what a watermark and a record need to cross the longest pipeline. */
    private static final int ROUNDS_TO_REST = 24;

    /** Jet copies the functions of a job, so they find their conductor here. */
    static volatile Conductor current;

    final Outcome outcome = new Outcome();
    private final Case test;
    private final Iterator<Case.Step> steps;
    private Integer cause;
    private Event waiting;
    private int quietRounds;
    private boolean finished;

    Conductor(Case test) {
        this.test = test;
        var query = test.query();
        boolean hasTimers = query.early() != null || query.byProcessingTime() || test.partitions() > 1;
        steps = test.steps().stream().filter(step -> hasTimers || step.event() != null).iterator();
        VirtualClock.Sources.now = test.start();
        VirtualClock.Windows.now = test.start();
    }

    void countRound() {
        if (++quietRounds < ROUNDS_TO_REST || waiting != null) {
            return;
        }
        quietRounds = 0;
        if (test.query().early() != null && VirtualClock.Windows.now != VirtualClock.Sources.now) {
            VirtualClock.Windows.now = VirtualClock.Sources.now;
            return;
        }
        finished = !steps.hasNext();
        var step = finished ? new Case.Step(test.until(), null) : steps.next();
        VirtualClock.Sources.now = step.at();
        cause = step.cause();
        waiting = step.event();
    }

    /** The record that is due, if it is in one of this reader's partitions. */
    Event take(int reader) {
        Event event = waiting;
        if (event == null || event.partition() % test.query().parallelism() != reader) {
            return null;
        }
        waiting = null;
        return event;
    }

    boolean finished() {
        return finished;
    }

    /** The sources complete to stop the job, but only an input that ends has results from that. */
    void receive(Function<Integer, Outcome.Result> result) {
        quietRounds = 0;
        if (!finished || test.ends()) {
            outcome.results.add(result.apply(cause));
        }
    }

    void noteDrop() {
        outcome.dropped.add(cause);
    }
}
