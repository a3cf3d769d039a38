private static Message update(MutableReference<Tally> state, String key, Event event) {
    var tally = state.get().plus(Tally.of(event.key(), event.value()));
    state.set(tally);
    return new Message({{key}}, {{result}}, event.message().timestamp());
}
