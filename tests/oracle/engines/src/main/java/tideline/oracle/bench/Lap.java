package tideline.oracle.bench;

/** One timed run, from its first record to its last result. Starting and stopping a job is not timed. */
final class Lap {
    /** The engines copy the functions of a job, so they find their lap here. */
    static volatile Lap current;

    final Workload.Item[] items;
    private long started;
    private long ended;
    private long results;
    private long sum;

    record Timing(long results, long sum, double seconds) {}

    Lap(Workload.Item[] items) {
        this.items = items;
    }

    Workload.Item read(int index) {
        if (index == 0) {
            started = System.nanoTime();
        }
        return items[index];
    }

    void count(long total) {
        results++;
        sum += total;
    }

    void end() {
        ended = System.nanoTime();
    }

    Timing timing() {
        return new Timing(results, sum, (ended - started) / 1e9);
    }
}
