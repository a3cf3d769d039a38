private static final class Running extends KeyedProcessFunction<String, Event, Message> {
    private transient ValueState<Tally> state;

    @Override
    public void open(OpenContext context) {
        state = getRuntimeContext().getState(new ValueStateDescriptor<>("tally", Tally.class));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Message> out) throws Exception {
        var before = state.value() == null ? Tally.EMPTY : state.value();
        var tally = before.plus(Tally.of(event.key(), event.value()));
        state.update(tally);
        var key = context.getCurrentKey();
        out.collect(new Message({{key}}, {{result}}, event.message().timestamp()));
    }
}
