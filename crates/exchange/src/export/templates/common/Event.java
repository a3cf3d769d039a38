/** A record with its value parsed. */
public record Event(String key, {{value}} value, Message message) implements Serializable {
    static Event of(Message message) {
        return new Event(message.key(), {{parsed}}, message);
    }
}
