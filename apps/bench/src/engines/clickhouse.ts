import type { Engine } from "./engine.js";
import { requirePeer } from "./peers.js";

interface Chdb {
  Session: new () => { query(sql: string, format?: string): string; close(): void };
}

export function openClickHouse(threads: number): Engine {
  const { Session } = requirePeer<Chdb>("chdb");
  const session = new Session();
  session.query(`SET max_threads = ${threads}, max_parsing_threads = ${threads}`);
  session.query("SET use_query_condition_cache = 0, use_cache_for_count_from_files = 0");
  return { query: (sql) => session.query(sql, "TabSeparated"), close: () => session.close() };
}
