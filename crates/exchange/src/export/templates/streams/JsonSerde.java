package example;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

final class JsonSerde {
    private JsonSerde() {}

    static <T> Serde<T> of(Class<T> type) {
        var text = Serdes.String();
        return Serdes.serdeFrom(
                (topic, value) -> text.serializer().serialize(topic, Json.write(value)),
                (topic, bytes) -> Json.read(text.deserializer().deserialize(topic, bytes), type));
    }
}
