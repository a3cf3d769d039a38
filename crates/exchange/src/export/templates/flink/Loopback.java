package example;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;

/** Keeps a Flink that runs inside this JVM off the network. It has no effect on a cluster. */
final class Loopback {
    private static final String ADDRESS = "127.0.0.1";

    private Loopback() {}

    static Configuration config() {
        return new Configuration()
                .set(JobManagerOptions.BIND_HOST, ADDRESS)
                .set(TaskManagerOptions.BIND_HOST, ADDRESS)
                .set(RestOptions.BIND_ADDRESS, ADDRESS);
    }
}
