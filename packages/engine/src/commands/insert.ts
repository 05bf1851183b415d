import { MillraceError } from "@millrace/chunk";
import { notImplemented } from "@millrace/chunk/internal";
import { type Insert, type PlannedQuery, planInsert, type TableDefinition } from "@millrace/planner";
import { type Entry, type GivenName, HeapPart, type Part, toHeapPart } from "@millrace/storage";
import type { Session } from "../session.js";
import type { CommandHost } from "./host.js";

export async function insert(host: CommandHost, command: Insert): Promise<void> {
  const { store } = host.session;
  const { id, definition } = tableToChange(host.session, command.target);
  const rows = await host.plan((context) => planInsert(command, definition, context));
  await writeParts(host, rows, (parts) =>
    store.commit((contents) => contents.withChanged(id, (entry) => ({ ...entry, parts: [...entry.parts, ...parts] }))),
  );
}

export function tableToChange(session: Session, name: GivenName): Entry & { readonly definition: TableDefinition } {
  const { store } = session;
  if (session.isRegistered(name))
    throw new MillraceError("TABLE_IS_READ_ONLY", `The registered table ${name.name} cannot be changed`);
  const entry = store.contents.get(store.resolve(name));
  const { definition } = entry;
  if (definition.engine === "View") throw notImplemented(`Changing the view ${name.name} as if it were a table`);
  return { ...entry, definition };
}

/** Stores rows where no query sees them, and offers the parts to `commit`. Those that it does not keep are discarded. */
export async function writeParts(
  host: CommandHost,
  { pipe, isSequenced, isSmall }: PlannedQuery,
  commit: (parts: readonly Part[]) => Promise<void>,
): Promise<void> {
  const { runner, store } = host.session;
  const part = new HeapPart(runner.heap, store);
  try {
    await host.execute(toHeapPart(isSequenced ? pipe.mergeInOrder() : pipe.resize(1), part), isSmall);
    await commit(part.rows > 0 ? [part] : []);
  } finally {
    part.release();
  }
}
