package tideline.oracle.jet;

import com.hazelcast.jet.core.AbstractProcessor;

/** A source beside the job that counts the rounds of Jet's thread. Its items keep the thread from sleeping. */
final class Metronome extends AbstractProcessor {
    @Override
    public boolean complete() {
        if (!tryEmit(true)) {
            return false;
        }
        Conductor.current.countRound();
        return Conductor.current.finished();
    }
}
