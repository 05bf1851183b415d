import { MillraceError } from "@millrace/chunk";
import { nearestName, notImplemented } from "@millrace/chunk/internal";
import type { FileScan } from "@millrace/formats";
import type { Catalog, Table, TableArgument } from "@millrace/planner";
import { type FileContext, openFileTable, openInputTable, openUrlTable } from "./file/file-table.js";
import type { TableLease } from "./registered/registered-tables.js";
import { ALL_NUMBERS, numbersTable, seriesOf } from "./system/numbers-table.js";
import { ONE_TABLE } from "./system/one-table.js";
import { type UserTableFunction, userTable } from "./user/user-table.js";

const SYSTEM_TABLES: ReadonlyMap<string, Table> = new Map([
  ["numbers", numbersTable(ALL_NUMBERS, false)],
  ["numbers_mt", numbersTable(ALL_NUMBERS, true)],
  ["one", ONE_TABLE],
]);

/** ClickHouse's most used table functions that we lack, so that they are refused as such. */
const UNSUPPORTED_FUNCTIONS = /^(s3|remote|remoteSecure|cluster|merge|values|format|input|view|zeros|generate\w+)$/i;

export interface CatalogContext extends FileContext {
  readonly registered?: TableLease | undefined;
  readonly userTables: ReadonlyMap<string, UserTableFunction>;
}

/** The tables that one statement can read. */
export class QueryCatalog implements Catalog {
  /** Whether the statement reads a file, whose types may have been guessed wrong. */
  readsFiles = false;
  /** Whether it reads a file that may have columns besides those seen in its samples. */
  mayLackColumns = false;

  constructor(private readonly context: CatalogContext) {}

  async table(database: string | undefined, name: string): Promise<Table> {
    if (database !== undefined && database !== "default" && database !== "system") {
      throw unknown("UNKNOWN_DATABASE", "database", database, ["default", "system"]);
    }
    const { registered } = this.context;
    const table = database === "system" ? SYSTEM_TABLES.get(name) : registered?.find(name);
    if (table) return table;
    if (name === "table" && database !== "system" && this.context.input)
      return this.noted(await openInputTable(this.context));
    const known = [...SYSTEM_TABLES.keys()].map((other) => `system.${other}`);
    throw unknown("UNKNOWN_TABLE", "table", database ? `${database}.${name}` : name, [
      ...known,
      ...(registered?.names() ?? []),
    ]);
  }

  async tableFunction(name: string, args: readonly TableArgument[]): Promise<Table> {
    const { heap, userTables } = this.context;
    const user = userTables.get(name);
    if (user) return userTable(user, args, heap);
    if (name === "numbers" || name === "numbers_mt") return numbersTable(seriesOf(name, args), name === "numbers_mt");
    if (name.toLowerCase() === "file") return this.noted(await openFileTable(args, this.context));
    if (name.toLowerCase() === "url") return this.noted(await openUrlTable(args, this.context));
    if (UNSUPPORTED_FUNCTIONS.test(name)) throw notImplemented(`The table function ${name}`);
    throw unknown("UNKNOWN_FUNCTION", "table function", name, [
      "file",
      "url",
      "numbers",
      "numbers_mt",
      ...userTables.keys(),
    ]);
  }

  private noted(file: Table & FileScan): Table {
    this.readsFiles = true;
    this.mayLackColumns ||= file.mayLackColumns === true;
    return file;
  }
}

function unknown(code: string, what: string, name: string, known: readonly string[]): MillraceError {
  const nearest = nearestName(name, known);
  return new MillraceError(code, `Unknown ${what} ${name}${nearest ? `. Did you mean ${nearest}?` : ""}`);
}
