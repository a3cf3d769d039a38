package tideline.oracle;

import com.fasterxml.jackson.annotation.JsonFormat;

/** An input record, which arrives when the wall clock shows {@code at}. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
public record Event(int number, long at, int partition, long timestamp, String key, Long value) {}
