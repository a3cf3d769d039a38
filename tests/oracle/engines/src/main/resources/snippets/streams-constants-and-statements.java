// input: numbers
final long SIZE_MS = TimeUnit.SECONDS.toMillis(6);
Duration size = Duration.ofMillis(SIZE_MS), grace = size.dividedBy(3);
TimeWindows windows = TimeWindows.ofSizeAndGrace(size, grace);
windows.advanceBy(Duration.ofSeconds(1)); // Windows are immutable, so this does nothing.
KStream<String, Long> source = builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long()));
KGroupedStream<String, Long> grouped = source.filterNot((k, v) -> v % 4 == 0).groupByKey();
TimeWindowedKStream<String, Long> windowed = grouped.windowedBy(windows.advanceBy(size.minusSeconds(3)));
KTable<Windowed<String>, Long> sums = windowed.reduce(Long::sum);
sums.toStream().to("output");
