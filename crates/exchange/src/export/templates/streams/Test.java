void givesTheResultsOfTheScenario(@TempDir Path state) {
    var replay = new Replay({{class}}::topology, {{class}}.config(), state);
    assertResults(RESULTS, replay.play(RECORDS, {{class}}.INPUT, {{class}}.OUTPUT));
}
