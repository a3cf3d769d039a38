package example;

import java.io.Serializable;

/** A Kafka record. */
public record Message(String key, String value, long timestamp) implements Serializable {}
