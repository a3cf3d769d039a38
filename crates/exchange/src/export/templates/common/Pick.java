package example;

/** Chooses between an earlier and a later value. A null is no value. */
final class Pick {
    private Pick() {}

    static <T extends Comparable<T>> T min(T earlier, T later) {
        return earlier == null || (later != null && later.compareTo(earlier) < 0) ? later : earlier;
    }

    static <T extends Comparable<T>> T max(T earlier, T later) {
        return earlier == null || (later != null && later.compareTo(earlier) > 0) ? later : earlier;
    }

    static <T> T first(T earlier, T later) {
        return earlier == null ? later : earlier;
    }

    static <T> T last(T earlier, T later) {
        return later == null ? earlier : later;
    }
}
