// input: numbers
env.fromData(Fixtures.records(Long.class))
    .keyBy(n -> n % 2 == 0 ? "even" : "odd")
    .countWindow(3, 2)
    .reduce((a, b) -> a * 10 + b)
    .sinkTo(Fixtures.sink());
