package tideline.oracle.broker;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Where the broker is, and the latest value of each key in a topic with one partition. */
record Reading(String address, Map<String, String> table) {
    static Reading of(Broker broker, String topic) throws Exception {
        var table = new HashMap<String, String>();
        if (broker.admin.listTopics().names().get().contains(topic)) {
            var text = new StringDeserializer();
            try (var consumer = new KafkaConsumer<>(broker.clientConfig(), text, text)) {
                var partition = new TopicPartition(topic, 0);
                long end = broker.logEnds(topic, 1).get(partition);
                consumer.assign(List.of(partition));
                consumer.seek(partition, 0);
                Broker.await("the end of " + topic, () -> {
                    consumer.poll(Duration.ofMillis(10)).forEach(record -> table.put(record.key(), record.value()));
                    return consumer.position(partition) >= end;
                });
            }
        }
        return new Reading(broker.address, table);
    }
}
