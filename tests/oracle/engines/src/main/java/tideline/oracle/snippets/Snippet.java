package tideline.oracle.snippets;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** A file of {@code resources/snippets}, and the records to run it on. */
public record Snippet(String name, List<Input> records) {
    public record Input(String key, long timestamp, JsonNode value) {
        String text() {
            return value.isTextual() ? value.asText() : value.toString();
        }
    }

    /** It has only the parts that the engine's sinks are told. */
    public record Output(Object key, Long start, Long end, Long timestamp, JsonNode value) {}
}
