import { MillraceError } from "@millrace/chunk";
import { Contents, DEFAULT_DATABASE, type Entry, type FullName, NO_DATABASE } from "./contents.js";
import type { Part } from "./part.js";

/** A name as a statement wrote it. */
export interface GivenName {
  readonly database?: string | undefined;
  readonly name: string;
}

/** An engine's databases. Changes take effect one at a time, each whole or not at all. */
export class Store {
  contents = Contents.EMPTY;
  currentDatabase = DEFAULT_DATABASE;
  isClosed = false;
  private lastId = 0;

  newId(): number {
    return ++this.lastId;
  }

  /** A temporary table hides any other of its name. */
  resolve({ database, name }: GivenName): FullName {
    const isTemporary = this.contents.find({ database: NO_DATABASE, name }) !== undefined;
    return { database: database ?? (isTemporary ? NO_DATABASE : this.currentDatabase), name };
  }

  /** The store takes its own hold on the parts that the change adds, and lets go of those that it removes. */
  async commit(change: (contents: Contents) => Contents): Promise<void> {
    if (this.isClosed) throw new MillraceError("QUERY_WAS_CANCELLED", "The engine is closed");
    const before = this.contents;
    this.contents = change(before);
    for (const part of partsOfChanged(this.contents, before)) part.retain();
    for (const part of partsOfChanged(before, this.contents)) part.release();
  }

  lease(): StoreLease {
    return new StoreLease(this);
  }

  async close(): Promise<void> {
    this.isClosed = true;
  }
}

/** The parts of those entries that `other` does not have. */
function partsOfChanged(contents: Contents, other: Contents): Part[] {
  const unchanged = new Set([...other.entries()].map(({ entry }) => entry));
  return [...contents.entries()].flatMap(({ entry }) => (unchanged.has(entry) ? [] : entry.parts));
}

/** One statement's hold on the tables that it reads. It sees one version of each. */
export class StoreLease {
  private readonly held = new Map<string, Entry>();

  constructor(readonly store: Store) {}

  find(name: FullName): Entry | undefined {
    const key = JSON.stringify([name.database, name.name]);
    if (this.held.has(key)) return this.held.get(key);
    const entry = this.store.contents.find(name);
    if (!entry) return undefined;
    for (const part of entry.parts) part.retain();
    this.held.set(key, entry);
    return entry;
  }

  /** Call it once no thread can be reading. */
  end(): void {
    for (const { parts } of this.held.values()) for (const part of parts) part.release();
    this.held.clear();
  }
}
