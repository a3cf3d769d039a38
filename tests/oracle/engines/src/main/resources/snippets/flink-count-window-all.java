// input: numbers
DataStream<Long> numbers = env.fromData(Fixtures.records(Long.class));
numbers.filter(n -> n != 3).countWindowAll(4).sum(0).map(sum -> sum / 4f).sinkTo(Fixtures.sink());
