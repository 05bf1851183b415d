import { MillraceError } from "@millrace/chunk";
import { cancellation } from "@millrace/chunk/internal";
import {
  type AddColumn,
  type Alter,
  type AlterAction,
  type DropColumn,
  type Expression,
  type PartitionName,
  planColumns,
  planPartition,
  planPartsWhere,
  planRewrite,
  storedHeader,
  type TableDefinition,
} from "@millrace/planner/internal";
import {
  checkStorable,
  filePartsOf,
  numbered,
  type Part,
  partitionOf,
  storedTable,
  withPartsReplaced,
} from "@millrace/storage/internal";
import type { CommandHost } from "./host.js";
import { tableToChange, writeParts } from "./writing.js";

/** All the changes are worked out on the side, and then committed together. */
export async function alter(host: CommandHost, { target, actions }: Alter): Promise<void> {
  const { session, signal } = host;
  const { store } = session;
  const { state } = tableToChange(session, target);
  const run = (): Promise<void> =>
    session.merges.alone(state, signal, async () => {
      const start = store.contents.table(state);
      const draft = new Draft(host, target.name, start.definition, start.parts);
      try {
        for (const action of actions) await draft.apply(action);
        await store.commit((contents) => {
          if (signal?.aborted) throw cancellation(signal.reason);
          return contents.withChanged(state, (entry) => {
            const earlier = new Set(start.parts);
            const insertedSince = entry.parts.filter((part) => !earlier.has(part));
            return { state, definition: draft.definition, parts: numbered([...draft.parts, ...insertedSince]) };
          });
        });
      } finally {
        draft.release();
      }
    });
  const changesColumns = actions.some(({ kind }) => kind === "addColumn" || kind === "dropColumn");
  await (changesColumns ? state.columnsLock.exclusive(run, signal) : run());
}

/** The parts of one partition, or of all. */
export async function partsIn(
  host: CommandHost,
  definition: TableDefinition,
  parts: readonly Part[],
  partition: PartitionName = "all",
): Promise<readonly Part[]> {
  if (partition === "all") return parts;
  if (definition.engine === "Memory") throw new MillraceError("NOT_IMPLEMENTED", "A Memory table has no partitions");
  const id =
    "id" in partition
      ? partition.id
      : partitionOf(await host.plan((context) => planPartition(partition.value, definition, context))).partitionId;
  return filePartsOf(parts).filter(({ written }) => written.partitionId === id);
}

/** A table as it will be. */
class Draft {
  private readonly held: Part[] = [];

  constructor(
    private readonly host: CommandHost,
    private readonly alias: string,
    public definition: TableDefinition,
    public parts: readonly Part[],
  ) {
    this.hold(parts);
  }

  async apply(action: AlterAction): Promise<void> {
    if (action.kind === "addColumn" || action.kind === "dropColumn") return this.changeColumns(action);
    const parts = await partsIn(this.host, this.definition, this.parts, action.partition);
    if (action.kind === "dropPartition") this.parts = withPartsReplaced(this.parts, parts, []);
    else await this.rewrite(await this.partsWhere(parts, action.condition), this.definition, action.condition);
  }

  release(): void {
    for (const part of this.held) part.release();
  }

  private hold(parts: readonly Part[]): void {
    for (const part of parts) {
      part.retain();
      this.held.push(part);
    }
  }

  private async changeColumns(change: AddColumn | DropColumn): Promise<void> {
    const before = this.definition;
    const next = { ...before, columns: await this.host.plan((context) => planColumns(change, before, context)) };
    checkStorable(next);
    // A file that lacks a column reads as its type's default.
    const isFree = before.engine === "MergeTree" && change.kind === "addColumn" && !change.column.default;
    if (!isFree && storedHeader(next.columns).length !== storedHeader(before.columns).length)
      await this.rewrite(this.parts, next);
    this.definition = next;
  }

  /** Those that may have a row for which the condition holds. */
  private async partsWhere(parts: readonly Part[], condition: Expression): Promise<readonly Part[]> {
    const { host, alias, definition } = this;
    if (definition.engine === "Memory" || definition.columns.some(({ name }) => name === "_part")) return parts;
    const table = await storedTable(host.session.runner.heap, definition, parts);
    const found = await host.plan(async (context) =>
      context.runSubquery(await planPartsWhere({ table, alias }, condition, context)),
    );
    const names = new Set(found.flat());
    return filePartsOf(parts).filter(({ name }) => names.has(name));
  }

  private async rewrite(parts: readonly Part[], next: TableDefinition, deleted?: Expression): Promise<void> {
    const { alias } = this;
    const host = { ...this.host, settings: { ...this.host.settings, max_partitions_per_insert_block: 0 } };
    const table = await storedTable(host.session.runner.heap, this.definition, parts);
    const rows = await host.plan((context) => planRewrite({ table, alias }, next.columns, deleted, context));
    if (parts.length === 0) return;
    await writeParts(host, next, rows, async (written) => {
      this.hold(written);
      this.parts = withPartsReplaced(this.parts, parts, written);
    });
  }
}
