void givesTheResultsOfTheScenario() throws Exception {
    var messages = new Replay({{clock}})
            {{time}}
            .stream();
    var output = {{class}}.compute({{class}}.select(messages){{windows}});
    var results = Replay.collect(output);
    {{collect_late}}
    messages.getExecutionEnvironment().execute();
    assertResults(RESULTS, results);
    {{check_late}}
}
