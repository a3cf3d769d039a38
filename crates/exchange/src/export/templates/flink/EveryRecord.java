package example;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.BoundedOutOfOrdernessWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/** Flink's usual watermark, sent after every record as well as periodically. */
final class EveryRecord<T> extends BoundedOutOfOrdernessWatermarks<T> {
    private EveryRecord(Duration lag) {
        super(lag);
    }

    static <T> WatermarkStrategy<T> withLag(Duration lag) {
        return context -> new EveryRecord<>(lag);
    }

    @Override
    public void onEvent(T event, long timestamp, WatermarkOutput output) {
        super.onEvent(event, timestamp, output);
        onPeriodicEmit(output);
    }
}
