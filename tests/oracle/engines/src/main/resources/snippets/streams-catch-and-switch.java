// input: words
builder.stream("input", Consumed.with(Serdes.String(), Serdes.String()))
    .mapValues(word -> {
        int weight = -1;
        try {
            weight = 100;
            weight = Integer.parseInt(word);
        } catch (NumberFormatException e) {
            switch (word) {
                case "red":
                    weight += 1;
                case "green":
                    weight *= 2;
                    break;
                default:
                    weight = word.length();
            }
        }
        return weight;
    })
    .groupBy((key, weight) -> switch (weight % 3) {
        case 0, 1 -> "low";
        default -> """
            high""";
    }, Grouped.with(Serdes.String(), Serdes.Integer()))
    .aggregate(() -> 0, (key, weight, total) -> total - weight, Materialized.with(Serdes.String(), Serdes.Integer()))
    .toStream()
    .to("output");
