import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { MillraceError } from "@millrace/chunk";
import { cancellation } from "@millrace/executor/internal";
import { type Insert, type PlannedQuery, parseValues, planInsert, type TableDefinition } from "@millrace/planner";
import { numbered, type Part } from "@millrace/storage";
import type { CommandHost } from "./host.js";
import { insertObjects } from "./insert-objects.js";
import { tableToChange, writeParts } from "./writing.js";

export async function insert(host: CommandHost, command: Insert): Promise<void> {
  const { session, signal } = host;
  const { store } = session;
  const { state } = tableToChange(session, command.target);
  const commit = (parts: readonly Part[]): Promise<void> =>
    store.commit((contents) => {
      if (signal?.aborted) throw cancellation(signal.reason);
      return contents.withChanged(state, (entry) => ({ ...entry, parts: numbered([...entry.parts, ...parts]) }));
    });
  await state.columnsLock.shared(async () => {
    const { definition } = store.contents.table(state);
    const { source } = command;
    if (source.kind === "objects") await insertObjects(host, definition, source.data, commit);
    else await writeParts(host, definition, await planRows(host, command, definition), commit);
  }, signal);
  await session.merges.catchUp(state);
}

async function planRows(host: CommandHost, command: Insert, definition: TableDefinition): Promise<PlannedQuery> {
  const { source } = command;
  if (source.kind === "values" && source.rows.length === 0) {
    if (!host.input) throw new MillraceError("NO_DATA_TO_INSERT", "VALUES has no rows, and the statement has no input");
    const sql = await text(host.input.stream);
    return host.plan((context) =>
      planInsert({ ...command, source: parseValues(sql) }, definition, { ...context, sql }),
    );
  }
  const inline =
    source.kind === "format" && source.data !== undefined ? { stream: Readable.from([source.data]) } : undefined;
  return host.plan((context) => planInsert(command, definition, context), inline);
}
