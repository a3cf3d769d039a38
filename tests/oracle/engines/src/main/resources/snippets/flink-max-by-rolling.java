// input: lines
env.fromData(Fixtures.records(String.class))
    .map(new MapFunction<String, Tuple3<String, Long, String>>() {
        @Override
        public Tuple3<String, Long, String> map(String line) throws Exception {
            int comma = line.indexOf(',');
            return new Tuple3<>(line.substring(0, comma), Long.parseLong(line.split(",")[1]) / 3, line);
        }
    })
    .keyBy(value -> value.f0)
    .maxBy(1, false)
    .sinkTo(Fixtures.sink());
