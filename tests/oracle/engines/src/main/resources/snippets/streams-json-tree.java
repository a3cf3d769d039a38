// input: trades as text
ObjectMapper mapper = new ObjectMapper();
builder.stream("input", Consumed.with(Serdes.String(), Serdes.String()))
    .mapValues(json -> {
        try {
            JsonNode trade = mapper.readTree(json);
            return trade.get("symbol").asText().equals("X") ? trade.get("rate").asDouble() : trade.get("price").asInt();
        } catch (Exception e) {
            return null;
        }
    })
    .filter((k, v) -> Objects.nonNull(v))
    .groupByKey(Grouped.with(Serdes.String(), Serdes.Double()))
    .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(6)))
    .reduce(Double::sum)
    .toStream()
    .to("output");
