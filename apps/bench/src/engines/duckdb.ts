import type { Engine } from "./engine.js";
import { requirePeer } from "./peers.js";

interface Connection {
  runAndReadAll(sql: string): Promise<{ getRows(): unknown[][]; getRowObjectsJS(): object[] }>;
  closeSync(): void;
}

interface DuckDB {
  DuckDBInstance: {
    create(path: string, settings: Record<string, string>): Promise<{ connect(): Promise<Connection> }>;
  };
}

export async function connectDuckDB(threads: number): Promise<Connection> {
  const instance = await requirePeer<DuckDB>("@duckdb/node-api").DuckDBInstance.create(":memory:", {
    threads: String(threads),
    enable_external_file_cache: "false",
    autoinstall_known_extensions: "false",
  });
  return instance.connect();
}

export async function openDuckDB(threads: number): Promise<Engine> {
  const connection = await connectDuckDB(threads);
  return {
    async query(sql) {
      const rows = (await connection.runAndReadAll(sql)).getRows();
      return rows.map((row) => `${row.join("\t")}\n`).join("");
    },
    close: () => connection.closeSync(),
  };
}
