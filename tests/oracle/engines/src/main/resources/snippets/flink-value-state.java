// input: lines
public class Changes {
    static class Change extends RichFlatMapFunction<Tuple2<String, Long>, String> {
        private final long threshold;
        private transient ValueState<Long> last;

        Change(long threshold) {
            this.threshold = threshold;
        }

        @Override
        public void open(OpenContext context) {
            last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Types.LONG));
        }

        @Override
        public void flatMap(Tuple2<String, Long> reading, Collector<String> out) throws Exception {
            Long before = last.value();
            last.update(reading.f1);
            if (before != null && Math.abs(reading.f1 - before) >= threshold) {
                out.collect(reading + " after " + before);
                last.clear();
            }
        }
    }

    public static void build(StreamExecutionEnvironment env) {
        env.fromData(Fixtures.records(String.class))
            .flatMap((String line, Collector<Tuple2<String, Long>> out) -> {
                if (!line.startsWith("carol")) out.collect(Tuple2.of(line.split(",")[0], Long.valueOf(line.split(",")[1])));
            })
            .returns(Types.TUPLE(Types.STRING, Types.LONG))
            .keyBy(reading -> reading.f0)
            .flatMap(new Change(2))
            .sinkTo(Fixtures.sink());
    }
}
