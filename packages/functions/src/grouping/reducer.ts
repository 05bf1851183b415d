import type { DataType } from "@millrace/chunk";
import { type Account, buildColumn, type Column, type RowSet } from "@millrace/chunk/internal";
import { type AggregateCall, operandsOf } from "../aggregate/aggregate-call.js";
import type { FinishContext } from "../aggregate/definition.js";
import { slicesOf } from "../aggregate/finishing.js";
import { checkCancelled } from "../compiler/lifting.js";
import { compileExpressions, NO_USER_CODE } from "../compiler/program.js";
import type { ExpressionHost } from "../scalar/definition.js";
import { GroupTable } from "./group-table.js";
import { Grouping } from "./grouping.js";

/** A table makes room for every row that it is given, so it is given few at a time. */
const SLICE_ROWS = 1 << 16;

/**
 * A whole GROUP BY with one built-in aggregate, done at once on one thread. The columns may be longer than a chunk, and
 * the results are temporaries.
 */
export class Reducer {
  private readonly grouping: Grouping;
  /** For DISTINCT: groups by the keys and the operands. */
  private readonly distinct: Grouping | undefined;
  private readonly computeOperands: (input: RowSet) => Column[];

  /** The call's expressions read the columns of `input` below. */
  constructor(
    private readonly account: Account,
    private readonly keyTypes: readonly DataType[],
    call: AggregateCall,
  ) {
    const operands = operandsOf(call);
    this.computeOperands = compileExpressions(account, operands);
    this.grouping = new Grouping(account, NO_USER_CODE, keyTypes, [call]);
    this.distinct = call.isDistinct
      ? new Grouping(account, NO_USER_CODE, [...keyTypes, ...operands.map(({ type }) => type)], [])
      : undefined;
  }

  /** Each group's keys and result, in the order that the groups first appear. */
  group({ host }: FinishContext, keys: readonly Column[], input: RowSet): RowSet {
    return this.fill(host, this.newTable(this.grouping), keys, input);
  }

  /** For one UInt32 key that numbers a group for each of the context's rows: the result of each, even of one without rows. */
  reduce({ host, rows: count }: FinishContext, groups: Column, input: RowSet): Column {
    const table = this.newTable(this.grouping);
    table.locate({ rows: count, columns: [buildColumn(this.account, groups.type, count, (group) => group)] });
    return this.fill(host, table, [groups], input).columns[1]!;
  }

  private fill(host: ExpressionHost, table: GroupTable, keys: readonly Column[], input: RowSet): RowSet {
    const { account, grouping, distinct } = this;
    const { length } = this.keyTypes;
    const seen = distinct && this.newTable(distinct);
    for (const { rows, columns } of slicesOf({ rows: input.rows, columns: [...keys, ...input.columns] }, SLICE_ROWS)) {
      checkCancelled(host);
      account.scoped(() => {
        const operands = this.computeOperands({ rows, columns: columns.slice(length) });
        const all = { rows, columns: [...columns.slice(0, length), ...operands] };
        const fresh = seen ? this.unseen(seen, all) : all;
        const places = table.locate({ rows: fresh.rows, columns: fresh.columns.slice(0, length) });
        grouping.update(places, fresh.rows, [{ aggregate: 0, columns: fresh.columns.slice(length) }], table.arena);
      });
    }
    return { rows: table.count, columns: grouping.extract(table.entries, table.count, table.arena) };
  }

  private unseen(seen: GroupTable, rows: RowSet): RowSet {
    const { layout } = this.distinct!;
    const before = seen.count;
    seen.locate(rows);
    const added = seen.count - before;
    return { rows: added, columns: this.distinct!.extract(seen.entries + before * layout.bytes, added, seen.arena) };
  }

  private newTable(grouping: Grouping): GroupTable {
    const { account } = this;
    return new GroupTable(account, grouping, account.releaseLater(GroupTable.create(account)));
  }
}
