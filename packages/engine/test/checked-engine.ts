import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { type ConnectOptions, connect, type Database, type MillraceError, type QueryOptions } from "../src/index.js";

/** An engine that checks, after every query, successful or not, that the heap is back where it started. */
export class CheckedEngine {
  private readonly idleBytes: number;

  private constructor(private readonly db: Database) {
    this.idleBytes = db.memoryUsage;
  }

  /** Call it outside any test. The engine is closed after the file's last one. What `setUp` allocates may stay. */
  static async open(options: ConnectOptions, setUp?: (db: Database) => Promise<void>): Promise<CheckedEngine> {
    const db = await connect({ memoryLimit: 2 ** 29, ...options });
    afterAll(() => db.close());
    await setUp?.(db);
    return new CheckedEngine(db);
  }

  async use<T>(work: (db: Database) => Promise<T>): Promise<T> {
    try {
      return await work(this.db);
    } finally {
      // Soft, so that a leak is not mistaken for the failure that a test expects.
      expect.soft(this.db.memoryUsage, "bytes in use after the query").toBe(this.idleBytes);
    }
  }

  text(sql: string, options?: QueryOptions): Promise<string> {
    return this.use((db) => db.query(sql, options).text());
  }

  rows(sql: string, options?: QueryOptions): Promise<unknown[]> {
    return this.use((db) => db.query(sql, options).rows());
  }

  /** The error of a query that must fail. */
  failure(sql: string, options?: QueryOptions): Promise<MillraceError> {
    return this.text(sql, options).then(
      () => expect.unreachable(`No error from ${sql}`),
      (error) => error,
    );
  }
}

/** Gives a function that writes a file and returns its path. The files are removed after the last test. */
export function temporaryFiles(): (name: string, content: string) => string {
  const folder = mkdtempSync(join(tmpdir(), "millrace-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name, content) => {
    const path = join(folder, name);
    writeFileSync(path, content);
    return path;
  };
}
