package tideline.oracle.snippets;

import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs a snippet as a whole job on a local cluster. */
final class FlinkRun {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String IMPORTS = """
            org.apache.flink.api.common.eventtime.* org.apache.flink.api.common.functions.*
            org.apache.flink.api.common.state.* org.apache.flink.api.common.typeinfo.* org.apache.flink.api.java.tuple.*
            org.apache.flink.streaming.api.datastream.* org.apache.flink.streaming.api.environment.*
            org.apache.flink.streaming.api.functions.windowing.* org.apache.flink.streaming.api.windowing.assigners.*
            org.apache.flink.streaming.api.windowing.windows.* org.apache.flink.util.Collector
            org.apache.flink.util.OutputTag""";

    private FlinkRun() {}

    static void run(Snippet snippet, Path scratch) throws Exception {
        var compiled = Compiler.compile(snippet.name(), IMPORTS, "StreamExecutionEnvironment env", scratch);
        var folder = compiled.getProtectionDomain().getCodeSource().getLocation();
        var config = new Configuration()
                .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
                .set(TaskManagerOptions.HOST, LOOPBACK)
                .set(RestOptions.BIND_ADDRESS, LOOPBACK)
                .set(PipelineOptions.CLASSPATHS, List.of(folder.toString()));
        Thread.currentThread().setContextClassLoader(compiled.getClassLoader());
        var env = StreamExecutionEnvironment.createLocalEnvironment(1, config);
        Compiler.build(compiled, env);
        for (var last : env.getTransformations()) {
            for (var transformation : last.getTransitivePredecessors()) {
                tickAfterEachRecord(transformation);
            }
        }
        env.execute();
    }

    /** The records of a case arrive seconds apart, so a periodic watermark follows each. The job need not wait. */
    private static void tickAfterEachRecord(Transformation<?> transformation) throws IllegalAccessException {
        for (var field : transformation.getClass().getDeclaredFields()) {
            field.setAccessible(true);
            if (field.get(transformation) instanceof WatermarkStrategy<?> strategy) {
                field.set(transformation, new Ticking<>(strategy));
            }
        }
    }

    private record Ticking<T>(WatermarkStrategy<T> strategy) implements WatermarkStrategy<T> {
        @Override
        public TimestampAssigner<T> createTimestampAssigner(TimestampAssignerSupplier.Context context) {
            return strategy.createTimestampAssigner(context);
        }

        @Override
        public WatermarkGenerator<T> createWatermarkGenerator(WatermarkGeneratorSupplier.Context context) {
            var generator = strategy.createWatermarkGenerator(context);
            return new WatermarkGenerator<>() {
                @Override
                public void onEvent(T event, long timestamp, WatermarkOutput output) {
                    generator.onEvent(event, timestamp, output);
                    generator.onPeriodicEmit(output);
                }

                @Override
                public void onPeriodicEmit(WatermarkOutput output) {}
            };
        }
    }
}
