// input: lines
TimestampExtractor extractor = (record, partitionTime) -> Long.parseLong(((String) record.value()).split(",")[2]) + 250;
builder.stream("input", Consumed.with(Serdes.String(), Serdes.String()).withTimestampExtractor(extractor))
    .map((key, line) -> {
        String[] cells = line.split(",");
        return KeyValue.pair(cells[0].toUpperCase(), Long.valueOf(cells[1].trim()));
    })
    .groupByKey(Grouped.with(Serdes.String(), Serdes.Long()))
    .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofSeconds(4), Duration.ofSeconds(1)))
    .reduce(Math::max)
    .toStream()
    .map((window, most) -> new KeyValue<>(window.key() + "@" + window.window().startTime(), String.format("%-4d|%,8.2f%%", most, most * 1234.565)))
    .to("output");
