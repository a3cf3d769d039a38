private static final class Add implements AggregateFunction<Event, Tally, Tally> {
    @Override
    public Tally createAccumulator() {
        return Tally.EMPTY;
    }

    @Override
    public Tally add(Event event, Tally tally) {
        return tally.plus(Tally.of(event.key(), event.value()));
    }

    @Override
    public Tally merge(Tally earlier, Tally later) {
        return earlier.plus(later);
    }

    @Override
    public Tally getResult(Tally tally) {
        return tally;
    }
}

private static final class Report implements WindowFunction<Tally, Message, String, {{window}}> {
    @Override
    public void apply(String key, {{window}} window, Iterable<Tally> tallies, Collector<Message> out) {
        var tally = tallies.iterator().next();
        out.collect(new Message({{key}}, {{result}}, window.maxTimestamp()));
    }
}
