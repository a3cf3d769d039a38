private static Message report(KeyedWindowResult<String, Tally> window) {
    var key = new WindowKey({{key}}, window.start(), window.end(), window.isEarly());
    return new Message(Json.write(key), {{result}}, window.end() - 1);
}
