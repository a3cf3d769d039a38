package tideline.oracle.snippets;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import tideline.oracle.Engine;
import tideline.oracle.jet.Member;
import tideline.oracle.snippets.Snippet.Output;

/** Compiles Java that Tideline reads as pasted, and runs it on the engine that its name starts with. */
public final class SnippetEngine implements Engine<Snippet> {
    private static final String JET_IMPORTS = """
            com.hazelcast.function.ComparatorEx com.hazelcast.jet.accumulator.* com.hazelcast.jet.aggregate.*
            com.hazelcast.jet.pipeline.* +com.hazelcast.function.Functions.* +com.hazelcast.jet.Util.entry
            +com.hazelcast.jet.aggregate.AggregateOperations.* +com.hazelcast.jet.datamodel.Tuple2.tuple2
            +com.hazelcast.jet.pipeline.WindowDefinition.* +java.util.concurrent.TimeUnit.SECONDS""";

    /** That of the running snippet. Jet copies a job's settings, so they find it here. */
    private static volatile ClassLoader loader;

    private final Path scratch;
    private HazelcastInstance member;

    public SnippetEngine(Path scratch) {
        this.scratch = scratch;
    }

    @Override
    public String release() {
        return AppInfoParser.getVersion();
    }

    @Override
    public Class<Snippet> caseType() {
        return Snippet.class;
    }

    @Override
    public List<Output> run(Snippet snippet) throws Exception {
        Fixtures.inputs = snippet.records();
        Fixtures.OUTPUTS.clear();
        switch (snippet.name().split("-")[0]) {
            case "flink" -> FlinkRun.run(snippet, scratch);
            case "jet" -> runOnJet(snippet);
            default -> StreamsRun.run(snippet, scratch);
        }
        return List.copyOf(Fixtures.OUTPUTS);
    }

    private void runOnJet(Snippet snippet) throws Exception {
        var compiled = Compiler.compile(snippet.name(), JET_IMPORTS, "Pipeline p", scratch);
        var offered = Pipeline.create();
        var pipeline = Compiler.build(compiled, offered) instanceof Pipeline built ? built : offered;
        member = member == null ? Member.start() : member;
        loader = compiled.getClassLoader();
        var config = new JobConfig().setClassLoaderFactory(() -> loader);
        member.getJet().newJob(pipeline.setPreserveOrder(true), config).join();
    }

    @Override
    public void close() {
        if (member != null) {
            member.shutdown();
        }
    }
}
