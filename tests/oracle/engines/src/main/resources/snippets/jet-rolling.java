// input: lines
p.readFrom(Fixtures.stream(String.class))
 .withNativeTimestamps(0)
 .map(line -> line.endsWith("00") && line.contains(",2,") ? null : entry(line.split(",")[0], Long.parseLong(line.split(",")[1])))
 .groupingKey(entryKey())
 .rollingAggregate(summingLong(Map.Entry::getValue))
 .writeTo(Fixtures.jetSink());
