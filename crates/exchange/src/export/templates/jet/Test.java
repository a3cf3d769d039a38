void givesTheResultsOfTheScenario() {
    var watermarks = new Replay.Watermarks({{watermarks}});
    var results = new Replay({{clock}})
            .play(watermarks, messages -> {{class}}.compute({{class}}.select(messages)));
    assertResults(RESULTS, results);
}
