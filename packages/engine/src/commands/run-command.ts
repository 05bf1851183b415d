import type { Command, Truncate } from "@millrace/planner";
import { SYSTEM_DATABASE } from "@millrace/storage";
import type { Session } from "../session.js";
import { createDatabase, createTable, createView } from "./create.js";
import type { CommandHost } from "./host.js";
import { insert, tableToChange } from "./insert.js";
import { drop, dropDatabase, exchange, rename } from "./names.js";

/** A command that fails has changed nothing, so it may be run again. */
export async function runCommand(host: CommandHost, command: Command): Promise<void> {
  const { session } = host;
  const { store } = session;
  switch (command.kind) {
    case "createDatabase":
      return createDatabase(store, command);
    case "createTable":
      return createTable(host, command);
    case "createView":
      return createView(host, command);
    case "insert":
      return insert(host, command);
    case "drop":
      return drop(session, command);
    case "dropDatabase":
      return dropDatabase(store, command);
    case "truncate":
      return truncate(session, command);
    case "rename":
      return rename(session, command);
    case "exchange":
      return exchange(session, command);
    case "use":
      if (command.database !== SYSTEM_DATABASE) store.contents.tablesOf(command.database);
      store.currentDatabase = command.database;
  }
}

async function truncate(session: Session, { target, mayBeAbsent }: Truncate): Promise<void> {
  const { store } = session;
  if (mayBeAbsent && !store.contents.find(store.resolve(target)) && !session.isRegistered(target)) return;
  const { id } = tableToChange(session, target);
  await store.commit((contents) => contents.withChanged(id, (entry) => ({ ...entry, parts: [] })));
}
