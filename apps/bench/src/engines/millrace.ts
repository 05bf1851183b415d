import { connect } from "@millrace/engine";
import type { Engine } from "./engine.js";

export async function openMillrace(threads: number): Promise<Engine> {
  const db = await connect({ threads });
  return { query: (sql) => db.query(sql).text(), close: () => db.close() };
}
