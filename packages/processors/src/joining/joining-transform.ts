import { buildDatumColumn, Chunk, type Column, defaultDatum, NO_NULLS } from "@millrace/chunk/internal";
import { type AsofRelation, compileCondition, compileExpressions, type Expr } from "@millrace/functions";
import type { Status } from "@millrace/graph";
import type { UserCode } from "@millrace/graph/internal";
import { columnsModule, joiningModule, kernelsOf } from "@millrace/kernels";
import { ALL_PARTITIONS, countEntries } from "../aggregating/run.js";
import { hostOf, userCodeOf } from "../expressions/user-code.js";
import { Counter, type TableOptions } from "./join-table.js";
import { PairColumns, type Pairs } from "./pair-columns.js";
import { TableUser } from "./table-user.js";

/** Which rows a join gives. */
export interface JoinRows {
  /** Of the pairs that match: all, the first of each left row, one for each value of the keys, or none. */
  readonly pairs: "all" | "first" | "oneForKeys" | "none";
  readonly keepsUnmatchedLeft: boolean;
  /** The right rows to give at the end, beside a left row of defaults. */
  readonly rightRows?: "matched" | "unmatched" | undefined;
}

export interface JoiningOptions extends JoinRows {
  readonly table: TableOptions;
  /** Over the left's columns: the keys and then, in an ASOF join, the value to find the nearest to. */
  readonly sought: readonly Expr[];
  readonly asof: AsofRelation | undefined;
  /** These two are over a pair's row. */
  readonly residual: Expr | undefined;
  readonly columns: readonly Expr[];
  readonly maxBlockRows: number;
}

export function importsOf({ sought, residual }: Pick<JoiningOptions, "sought" | "residual">): UserCode[] {
  return userCodeOf(residual ? [...sought, residual] : sought);
}

type Program = ReturnType<typeof compileExpressions>;

interface Code {
  readonly sought: Program;
  readonly residual: { readonly inputs: PairColumns; readonly select: ReturnType<typeof compileCondition> } | undefined;
  readonly output: { readonly inputs: PairColumns; readonly compute: Program };
}

const Phase = { waiting: 0, pairing: 1, givingUnmatchedLeft: 2, givingRightRows: 3, ended: 4 } as const;

/** The heap starts with zeros, so this lists row 0 again and again. */
const FIRST_ROW_REPEATED = NO_NULLS;

/**
 * Joins one stream of the left side with the table. It asks for no rows until its second input has finished, which says
 * that the table is built. The last stream to end also gives the right rows that are due.
 */
export class JoiningTransform extends TableUser<JoiningOptions> {
  static readonly kind = "JoiningTransform";
  private readonly kernels = kernelsOf(joiningModule, this.account.heap);
  private readonly phase = this.state.number();
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload(this.output.header);
  /** For each row of the chunk in hand, the next right row to pair it with, and whether a pair has passed the residual. */
  private readonly heads = this.state.block();
  private readonly matched = this.state.block();
  /** The next row of the chunk or, at the end, of a run of the table. */
  private readonly nextRow = this.state.number();
  private readonly nextRun = this.state.number();
  private compiled: Code | undefined;

  prepare(): Status {
    const { input, output, phase } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!this.result.isEmpty) {
      output.push(this.result.take());
      return "PortFull";
    }
    if (phase.value === Phase.waiting) {
      const built = this.inputs[1]!;
      built.setNeeded();
      if (!built.isFinished()) return "NeedData";
      phase.value = this.table.rowCount === 0 && !this.options.keepsUnmatchedLeft ? Phase.ended : Phase.pairing;
    }
    if (phase.value === Phase.ended) return this.finish();
    if (phase.value === Phase.givingRightRows || !this.pulled.isEmpty) return "Ready";
    if (input.isFinished()) {
      if (!this.options.rightRows || this.table.count(Counter.probersEnded) < this.table.options.probers)
        return this.finish();
      phase.value = Phase.givingRightRows;
      return "Ready";
    }
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    this.pulled.put(input.pull(true));
    return "Ready";
  }

  override work(): void {
    if (this.phase.value === Phase.givingRightRows) {
      this.giveRightRows();
      return;
    }
    const chunk = this.pulled.peek();
    if (this.heads.isEmpty) this.probe(chunk);
    const isPairing = this.phase.value === Phase.pairing;
    const pairs = this.nextPairs(chunk.rows);
    this.give(isPairing ? this.keepMatches(pairs, chunk) : pairs, chunk.columns);
    if (this.nextRow.value < chunk.rows) return;

    this.nextRow.value = 0;
    if (isPairing && this.options.residual && this.options.keepsUnmatchedLeft) {
      this.kernels.headUnmatched(this.heads.address, chunk.rows, this.table.blankRow, this.matched.address);
      this.phase.value = Phase.givingUnmatchedLeft;
      return;
    }
    this.phase.value = Phase.pairing;
    for (const cell of [this.pulled, this.heads, this.matched]) cell.clear();
  }

  private get code(): Code {
    this.compiled ??= this.compile();
    return this.compiled;
  }

  private compile(): Code {
    const { account, joining, options } = this;
    const { sought, residual, columns } = options;
    const host = hostOf(this.context, importsOf(options));
    const inputsOf = (exprs: readonly Expr[]): PairColumns =>
      new PairColumns(account, joining, this.input.header, exprs);
    return {
      sought: compileExpressions(account, sought, host),
      residual: residual && { inputs: inputsOf([residual]), select: compileCondition(account, residual, host) },
      output: { inputs: inputsOf(columns), compute: compileExpressions(account, columns) },
    };
  }

  /** Finds each row's head. With no residual that settles which left rows match, so the others get theirs now too. */
  private probe(chunk: Chunk): void {
    const { account, joining, kernels, table } = this;
    const { asof, residual, pairs, keepsUnmatchedLeft } = this.options;
    const { rows } = chunk;
    this.heads.adopt(account.allocate(4 * rows));
    const heads = this.heads.address;
    const keys = this.code.sought(chunk);
    const nearestTo = asof && keys.pop();
    joining.probe({ rows, columns: keys }, table.index, heads);
    if (nearestTo) joining.findNearest(rows, nearestTo, asof, heads);

    if (residual) this.matched.adopt(account.allocateZeroed(rows));
    else if (keepsUnmatchedLeft) kernels.headMissing(heads, rows, table.blankRow, Number(pairs !== "none"));
    // Where pairs only serve to mark the right rows, one left row for each chain is enough.
    else if (pairs === "oneForKeys" || pairs === "none") kernels.claimHeads(heads, rows, joining.layout.flagOffset);
  }

  private nextPairs(rows: number): Pairs {
    const { account, kernels } = this;
    const { asof, pairs, residual, rightRows, maxBlockRows } = this.options;
    const [heads, first] = [this.heads.address, this.nextRow.value];
    const wantsChains = !asof && (pairs === "all" || residual || rightRows);
    const walksChains = wantsChains && this.table.hasRepeats && this.phase.value === Phase.pairing;
    const capacity = walksChains ? maxBlockRows : rows;
    const [lefts, rights] = [account.temporary(4 * capacity), account.temporary(4 * capacity)];
    if (!walksChains) {
      const count = kernels.pairWithHeads(lefts, rights, heads, 0, rows);
      this.nextRow.value = rows;
      return { lefts: count === rows && !residual ? undefined : lefts, rights, count };
    }
    const skipped = pairs === "all" || rightRows ? NO_NULLS : this.matched.address;
    const count = kernels.pairWithChains(lefts, rights, capacity, heads, skipped, first, rows);
    this.nextRow.value = count < capacity ? rows : account.heap.u32[(lefts >>> 2) + count - 1]!;
    return { lefts, rights, count };
  }

  /** Applies the residual, notes which rows have matched, and returns the pairs to give. */
  private keepMatches(candidates: Pairs, chunk: Chunk): Pairs {
    const { kernels, options } = this;
    const { residual } = this.code;
    const { lefts, rights } = candidates;
    let { count } = candidates;
    if (residual && count > 0) {
      const passed = residual.select(residual.inputs.of(candidates, chunk.columns, this.table.address));
      const { gather } = kernelsOf(columnsModule, this.account.heap);
      for (const list of [lefts!, rights]) gather(list, list, 4, passed.indexes, passed.count);
      count = kernels.markLefts(lefts!, rights, passed.count, this.matched.address, Number(options.pairs === "first"));
    }
    if (options.rightRows) kernels.markRights(rights, count, this.joining.layout.flagOffset);
    const givesNone = options.pairs === "none" && (residual || !options.keepsUnmatchedLeft);
    return { lefts, rights, count: givesNone ? 0 : count };
  }

  private giveRightRows(): void {
    const { account, nextRow } = this;
    const { bytes, flagOffset } = this.joining.layout;
    const run = this.table.runs[this.nextRun.value];
    if (!run) {
      this.phase.value = Phase.ended;
      return;
    }
    const left = countEntries([run], ALL_PARTITIONS) - nextRow.value;
    const rows = Math.min(left, this.options.maxBlockRows);
    const rights = account.temporary(4 * rows);
    const wanted = Number(this.options.rightRows === "matched");
    const count = this.kernels.listMarked(
      rights,
      run.startOf(0) + nextRow.value * bytes,
      bytes,
      rows,
      flagOffset,
      wanted,
    );
    const blanks = this.input.header.map(({ type }) => buildDatumColumn(account, type, [defaultDatum(type)]));
    this.give({ lefts: FIRST_ROW_REPEATED, rights, count }, blanks);
    nextRow.value = rows === left ? 0 : nextRow.value + rows;
    if (rows === left) this.nextRun.value++;
  }

  private give(pairs: Pairs, left: readonly Column[]): void {
    if (pairs.count === 0) return;
    const { inputs, compute } = this.code.output;
    const columns = compute(inputs.of(pairs, left, this.table.address));
    this.result.put(Chunk.create(this.account, this.output.header, { rows: pairs.count, columns }));
  }
}
