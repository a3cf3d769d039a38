/** The state of the aggregates for one group. */
{{header}} implements Serializable {
    static final Tally EMPTY = {{empty}};

    static Tally of(String key, {{value}} value) {
        return {{of}};
    }

    {{methods}}

    Object result({{place}}) {
        return {{result}};
    }
}
