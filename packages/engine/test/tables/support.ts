import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type ConnectOptions, connect, type Database } from "../../src/index.js";

/** A new folder, which goes when the test ends. */
export function newFolder(): string {
  const path = mkdtempSync(join(tmpdir(), "millrace-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** An engine that is closed when the test ends. */
export async function open(options: ConnectOptions = {}): Promise<Database> {
  const db = await connect({ threads: 2, memoryLimit: 2 ** 28, ...options });
  onTestFinished(() => db.close());
  return db;
}

/** The result on one line: spaces between values, and commas between rows. */
export async function answer(db: Database, sql: string): Promise<string> {
  return (await db.query(sql).text()).trimEnd().replaceAll("\t", " ").replaceAll("\n", ", ");
}

export function partFiles(path: string): string[] {
  return readdirSync(join(path, "parts")).sort();
}
