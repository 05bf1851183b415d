import type { Chunk, RowSet } from "@millrace/chunk/internal";
import { aggregate, column, compileExpressions, type Expr, Grouping, GroupTable } from "@millrace/functions";
import type { Pipe } from "@millrace/graph";
import { describe, SimpleTransform } from "@millrace/graph/internal";
import { compile, gatherRows, type Kernel, literal, Routine } from "@millrace/kernels";
import { flatGroupKey } from "../expressions/packed-keys.js";
import { hostOf } from "../expressions/user-code.js";

export interface LimitByOptions {
  /** The positions of one or more columns. */
  readonly keys: readonly number[];
  readonly limit: bigint;
  readonly offset: bigint;
}

/** Keeps a window of the rows of each key, in the order that they come. DISTINCT is the window of the first row. */
export class LimitByTransform extends SimpleTransform<LimitByOptions> {
  static readonly kind = "LimitByTransform";
  private readonly keys: Expr[] = this.options.keys.map((key) =>
    flatGroupKey(column(key, this.input.header[key]!.type)),
  );
  private readonly host = hostOf(this.context, []);
  private readonly grouping = new Grouping(
    this.account,
    this.host,
    this.keys.map(({ type }) => type),
    [aggregate("count", [])],
  );
  private readonly table = this.state.block();
  private computeKeys: ReturnType<typeof compileExpressions> | undefined;
  private select: Kernel | undefined;

  protected transform(chunk: Chunk): RowSet {
    const { account, grouping } = this;
    const { rows } = chunk;
    this.computeKeys ??= compileExpressions(account, this.keys, this.host);
    this.select ??= compile(emitSelection(grouping.layout.states[0]!.fields[0]!.offset, this.options), account.heap);
    if (this.table.isEmpty) this.table.adopt(GroupTable.create(account));

    const places = new GroupTable(account, grouping, this.table.address).locate({
      rows,
      columns: this.computeKeys(chunk),
    });
    const count = this.select(places, rows);
    return count === rows ? chunk : gatherRows(account, chunk.columns, places, count);
  }
}

/** Counts each row in its entry, overwrites the list of entries with the rows to keep, and returns their number. */
function emitSelection(counterOffset: number, { limit, offset }: LimitByOptions): Routine {
  const routine = new Routine();
  const [places, rows] = [routine.parameter(), routine.parameter()];
  const kept = routine.let(literal("u32", 0));
  routine.forRange(rows, (row) => {
    const entry = routine.let(places.add(row.mul(4)).load("u32"));
    const seen = routine.let(entry.load("u64", counterOffset));
    routine.store("u64", entry, seen.add(1), counterOffset);
    routine.store("u32", places.add(kept.mul(4)), row);
    routine.set(kept, kept.add(seen.ge(offset).and(seen.sub(offset).lt(limit))));
  });
  routine.return(kept);
  return routine;
}

/** Adds LIMIT BY or DISTINCT. Each stream first drops what it can alone, and `unite` then makes one of them. */
export function addLimitBy(pipe: Pipe, options: LimitByOptions, unite: (streams: Pipe) => Pipe): Pipe {
  const name = options.limit === 1n && options.offset === 0n ? "DistinctTransform" : LimitByTransform.kind;
  const onEachStream = (streams: Pipe, window: LimitByOptions): Pipe =>
    streams.through(({ header, role }) =>
      role === "main"
        ? describe(LimitByTransform, { name, inputs: [header], outputs: [header], options: window })
        : undefined,
    );
  const isPreliminaryUseful = pipe.streams > 1 && options.offset === 0n;
  return onEachStream(unite(isPreliminaryUseful ? onEachStream(pipe, options) : pipe), options);
}
