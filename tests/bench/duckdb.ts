// Runs in the browser: DuckDB-Wasm's single-threaded build with exception handling, its fastest without isolation.
import { AsyncDuckDB, VoidLogger } from "@duckdb/duckdb-wasm";

export async function connect() {
  const database = new AsyncDuckDB(new VoidLogger(), new Worker("/duckdb/duckdb-browser-eh.worker.js"));
  await database.instantiate(new URL("/duckdb/duckdb-eh.wasm", location.href).href);
  const connection = await database.connect();
  await connection.query("SET autoinstall_known_extensions = false; SET preserve_insertion_order = false");
  return {
    /** Milliseconds to run the statements. */
    async time(sql: string): Promise<number> {
      const start = performance.now();
      await connection.query(sql);
      return performance.now() - start;
    },
    async checksum(): Promise<number[]> {
      const answer = await connection.query("SELECT count(*)::DOUBLE, sum(total)::DOUBLE FROM results");
      return [0, 1].map((column) => Number(answer.getChildAt(column)?.get(0)));
    },
  };
}
