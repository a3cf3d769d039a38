package tideline.oracle;

/** An input record, which arrives when the wall clock shows {@code at}. */
public record Event(int number, long at, int partition, long timestamp, String key, Long value) {}
