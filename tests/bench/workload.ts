// Five million records over a thousand keys, summed per key in three kinds of window, for each contender.

export const RECORDS = 5_000_000;

export interface Workload {
  window: string;
  /** The window of Kafka Streams as ksqlDB and Java write it. */
  ksqldb: string;
  java: string;
  /** Flink's in Java. */
  flink: string;
  sql: string;
  /** How many results there are, and their sum. */
  checksum: [number, number];
}

export const WORKLOADS: Record<"tumbling" | "hopping" | "session", Workload> = {
  tumbling: {
    window: "tumbling size=10s",
    ksqldb: "TUMBLING (SIZE 10 SECONDS",
    java: "TimeWindows.ofSizeAndGrace(Duration.ofSeconds(10), Duration.ofMillis(500))",
    flink: "TumblingEventTimeWindows.of(Duration.ofSeconds(10))",
    sql: "SELECT key, time // 10000 AS pane, sum(value)::BIGINT AS total FROM input GROUP BY ALL",
    checksum: [500_251, 247_500_000],
  },
  hopping: {
    window: "hopping size=60s advance=5s",
    ksqldb: "HOPPING (SIZE 60 SECONDS, ADVANCE BY 5 SECONDS",
    java: "TimeWindows.ofSizeAndGrace(Duration.ofSeconds(60), Duration.ofMillis(500)).advanceBy(Duration.ofSeconds(5))",
    flink: "SlidingEventTimeWindows.of(Duration.ofSeconds(60), Duration.ofSeconds(5))",
    sql: `WITH panes AS (SELECT key, time // 5000 AS pane, sum(value)::BIGINT AS part FROM input GROUP BY ALL)
          SELECT key, pane - hop AS start, sum(part)::BIGINT AS total FROM panes, range(12) hops(hop) GROUP BY ALL`,
    checksum: [1_011_251, 2_970_000_000],
  },
  session: {
    window: "session gap=900ms",
    ksqldb: "SESSION (900 MILLISECONDS",
    java: "SessionWindows.ofInactivityGapAndGrace(Duration.ofMillis(900), Duration.ofMillis(500))",
    flink: "EventTimeSessionWindows.withGap(Duration.ofMillis(900))",
    sql: `WITH gaps AS (SELECT *, (time - lag(time) OVER (PARTITION BY key ORDER BY time) > 900)::INT AS opens FROM input),
               runs AS (SELECT *, sum(opens) OVER (PARTITION BY key ORDER BY time ROWS UNBOUNDED PRECEDING) AS run FROM gaps)
          SELECT key, min(time), max(time), sum(value)::BIGINT AS total FROM runs GROUP BY key, coalesce(run, 0)`,
    checksum: [1_455_758, 247_500_000],
  },
};

export function input(records: number): string {
  return `generate input count=${records}
  time i + 500 - i * 40503 % 500
  key 'k' || i * 2654435761 % 4294967296 % 1000
  value i % 100
end input
`;
}

export function query({ window }: Workload, engine = "flink"): string {
  return `query totals from=input engine=${engine}
  window ${window}
  aggregate total=sum(value)
  emit final
  watermark every=record lag=0.5s`;
}

/** The query as people paste it. Flink's has that engine's periodic watermark. */
export function pasted({ ksqldb, java, flink }: Workload): Record<string, string> {
  return {
    ksqldb: `CREATE STREAM input (name STRING KEY, amount BIGINT) WITH (kafka_topic='input', format='JSON', wrap_single_value=false);
             CREATE TABLE totals AS SELECT name, SUM(amount) AS total FROM input
             WINDOW ${ksqldb}, GRACE PERIOD 500 MILLISECONDS) GROUP BY name EMIT FINAL;`,
    java: `java totals {
             builder.stream("input", Consumed.with(Serdes.String(), Serdes.Long())).groupByKey()
                 .windowedBy(${java})
                 .emitStrategy(EmitStrategy.onWindowClose())
                 .reduce(Long::sum).toStream().to("totals");
           }`,
    "flink's java": `java totals {
             DataStream<Tuple2<String, Long>> input =
                 env.fromSource(source, WatermarkStrategy.forBoundedOutOfOrderness(Duration.ofMillis(500)), "input");
             input.keyBy(pair -> pair.f0).window(${flink}).sum(1).print();
           }`,
  };
}

/** Tideline interns its keys as it makes the records, so DuckDB is given them as an enum. */
export function table(records: number): string {
  return `CREATE OR REPLACE TYPE name AS ENUM (SELECT 'k' || range FROM range(1000));
          CREATE OR REPLACE TABLE input AS
          SELECT ('k' || range * 2654435761 % 4294967296 % 1000)::name AS key,
                 range + 500 - range * 40503 % 500 AS time, (range % 100)::INT AS value
          FROM range(${records})`;
}
