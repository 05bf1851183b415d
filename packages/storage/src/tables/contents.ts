import { MillraceError } from "@millrace/chunk";
import { nearestName } from "@millrace/chunk/internal";
import type { Definition } from "@millrace/planner";
import type { Part } from "./part.js";

export const DEFAULT_DATABASE = "default";
export const SYSTEM_DATABASE = "system";
/** Where temporary tables are. No statement can name it. */
export const NO_DATABASE = "";

export interface FullName {
  readonly database: string;
  readonly name: string;
}

/** One version of a table or a view. */
export interface Entry {
  /** It stays through every change but a replacement, so an insert finds its table even after a RENAME. */
  readonly id: number;
  readonly definition: Definition;
  readonly parts: readonly Part[];
}

/** Every database and what is in it, at one moment. Each change gives new contents. */
export class Contents {
  static readonly EMPTY = new Contents(new Map([DEFAULT_DATABASE, NO_DATABASE].map((name) => [name, new Map()])));

  constructor(readonly databases: ReadonlyMap<string, ReadonlyMap<string, Entry>>) {}

  *entries(): Generator<FullName & { readonly entry: Entry }, void> {
    for (const [database, tables] of this.databases)
      for (const [name, entry] of tables) yield { database, name, entry };
  }

  databaseNames(): string[] {
    return [...this.databases.keys(), SYSTEM_DATABASE].filter((name) => name !== NO_DATABASE).sort();
  }

  tablesOf(database: string): ReadonlyMap<string, Entry> {
    const tables = this.databases.get(database);
    if (tables) return tables;
    if (database === SYSTEM_DATABASE)
      throw new MillraceError("TABLE_IS_READ_ONLY", "The system database cannot be changed");
    throw unknownName("UNKNOWN_DATABASE", "database", database, this.databaseNames());
  }

  find({ database, name }: FullName): Entry | undefined {
    return this.databases.get(database)?.get(name);
  }

  get({ database, name }: FullName): Entry {
    const tables = this.tablesOf(database);
    const entry = tables.get(name);
    if (entry) return entry;
    throw unknownName("UNKNOWN_TABLE", "table", name, tables.keys());
  }

  /** Sets what a name stands for, or with no entry frees the name. */
  with({ database, name }: FullName, entry: Entry | undefined): Contents {
    const tables = new Map(this.tablesOf(database));
    if (entry) tables.set(name, entry);
    else tables.delete(name);
    return new Contents(new Map(this.databases).set(database, tables));
  }

  /** The same for a name that must be free. */
  withNew(name: FullName, entry: Entry): Contents {
    if (this.find(name)) throw new MillraceError("TABLE_ALREADY_EXISTS", `The table ${name.name} exists already`);
    return this.with(name, entry);
  }

  /** Changes a table under whatever name it now has. */
  withChanged(id: number, change: (entry: Entry) => Entry): Contents {
    for (const found of this.entries()) if (found.entry.id === id) return this.with(found, change(found.entry));
    throw new MillraceError("TABLE_IS_DROPPED", "The table was dropped while the statement ran");
  }

  withDatabase(name: string): Contents {
    return new Contents(new Map(this.databases).set(name, new Map()));
  }

  withoutDatabase(name: string): Contents {
    this.tablesOf(name);
    return new Contents(new Map([...this.databases].filter(([other]) => other !== name)));
  }
}

export function unknownName(code: string, what: string, name: string, known: Iterable<string>): MillraceError {
  const nearest = nearestName(name, known);
  return new MillraceError(code, `Unknown ${what} ${name}${nearest ? `. Did you mean ${nearest}?` : ""}`);
}
