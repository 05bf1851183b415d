import { MillraceError } from "@millrace/chunk";
import {
  type CreateDatabase,
  type CreateTable,
  type CreateView,
  type Definition,
  type IfExists,
  planCreateTable,
  planCreateView,
} from "@millrace/planner/internal";
import {
  checkStorable,
  type FullName,
  NO_DATABASE,
  numbered,
  type Part,
  type Store,
  TableState,
} from "@millrace/storage/internal";
import type { CommandHost } from "./host.js";
import { writeParts } from "./writing.js";

export function createDatabase(store: Store, { name, ifExists }: CreateDatabase): Promise<void> {
  store.checkWritable({ database: name, name: "" });
  return store.commit((contents) => {
    if (!contents.databaseNames().includes(name)) return contents.withDatabase(name);
    if (ifExists === "keep") return contents;
    throw new MillraceError("DATABASE_ALREADY_EXISTS", `The database ${name} exists already`);
  });
}

/** A table with a query appears only once it has all its rows. */
export async function createTable(host: CommandHost, create: CreateTable): Promise<void> {
  const { store } = host.session;
  const { target, isTemporary, ifExists } = create;
  if (isTemporary && target.database !== undefined)
    throw new MillraceError("BAD_DATABASE_FOR_TEMPORARY_TABLE", "A temporary table is in no database");
  const name = { database: isTemporary ? NO_DATABASE : (target.database ?? store.currentDatabase), name: target.name };
  if (!mayCreate(host, name, ifExists)) return;

  const { definition, rows } = await host.plan(async (context) => {
    const { model } = create;
    if (!model) return planCreateTable(create, undefined, context);
    const stored = host.session.isRegistered(model) ? undefined : store.contents.find(store.resolve(model));
    const inherited = stored?.definition ?? {
      columns: (await context.catalog.table(model.database, model.name)).header,
    };
    return planCreateTable(create, "sql" in inherited ? { columns: inherited.columns } : inherited, context);
  });
  checkStorable(definition);
  const commit = (parts: readonly Part[]): Promise<void> => add(store, name, ifExists, definition, parts);
  await (rows ? writeParts(host, definition, rows, commit) : commit([]));
}

export async function createView(host: CommandHost, create: CreateView): Promise<void> {
  const { store } = host.session;
  const name = { database: create.target.database ?? store.currentDatabase, name: create.target.name };
  if (!mayCreate(host, name, create.ifExists)) return;
  await add(store, name, create.ifExists, await host.plan((context) => planCreateView(create, context)), []);
}

/** Looks before any work is done. The commit looks again. */
function mayCreate({ session }: CommandHost, name: FullName, ifExists: IfExists): boolean {
  session.store.checkWritable(name);
  const isRegistered = session.isRegistered(name);
  if (!isRegistered && (!session.store.contents.tablesOf(name.database).has(name.name) || ifExists === "replace"))
    return true;
  if (ifExists === "keep") return false;
  throw new MillraceError(
    "TABLE_ALREADY_EXISTS",
    `The ${isRegistered ? "registered " : ""}table ${name.name} exists already`,
  );
}

function add(
  store: Store,
  name: FullName,
  ifExists: IfExists,
  definition: Definition,
  parts: readonly Part[],
): Promise<void> {
  const entry = { state: new TableState(), definition, parts: numbered(parts) };
  return store.commit((contents) => {
    if (ifExists === "keep" && contents.find(name)) return contents;
    return ifExists === "replace" ? contents.with(name, entry) : contents.withNew(name, entry);
  });
}
