package tideline.oracle.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import tideline.oracle.Engine;

/** Times a workload on one of the engines: a run to warm up, and then the median of three. */
public record BenchEngine(Path scratch) implements Engine<Workload> {
    @Override
    public String release() {
        return Runtime.version().toString();
    }

    @Override
    public Class<Workload> caseType() {
        return Workload.class;
    }

    @Override
    public Object run(Workload workload) throws Exception {
        var items = workload.items();
        var timings = new ArrayList<Lap.Timing>();
        for (int run = 0; run < 4; run++) {
            Lap.current = new Lap(items);
            switch (workload.engine()) {
                case "flink" -> FlinkPeer.run(workload);
                case "jet" -> JetPeer.run(workload);
                default -> StreamsPeer.run(workload, scratch);
            }
            timings.add(Lap.current.timing());
        }
        return timings.stream().skip(1).sorted(Comparator.comparing(Lap.Timing::seconds)).toList().get(1);
    }
}
