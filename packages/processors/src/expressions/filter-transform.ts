import type { Chunk, RowSet } from "@millrace/chunk/internal";
import { compileCondition, type Expr } from "@millrace/functions/internal";
import type { Pipe, Status } from "@millrace/graph";
import { describe, SimpleTransform } from "@millrace/graph/internal";
import { gatherRows } from "@millrace/kernels/internal";
import { hostOf, userCodeOf } from "./user-code.js";

interface FilterOptions {
  /** Absent for totals and extremes, which pass whole. */
  readonly condition: Expr | undefined;
  /** The input's columns that the output has. */
  readonly kept: readonly number[];
}

/** Drops the rows where its condition is false or NULL. */
export class FilterTransform extends SimpleTransform<FilterOptions> {
  static readonly kind = "FilterTransform";
  private select: ReturnType<typeof compileCondition> | undefined;

  override prepare(updatedInputs: readonly number[]): Status {
    const { condition } = this.options;
    const isNeverTrue = condition?.kind === "constant" && (condition.value === null || Number(condition.value) === 0);
    return isNeverTrue ? this.finish() : super.prepare(updatedInputs);
  }

  protected transform(chunk: Chunk): RowSet {
    const { condition, kept } = this.options;
    const columns = kept.map((position) => chunk.columns[position]!);
    if (!condition) return { rows: chunk.rows, columns };
    this.select ??= compileCondition(this.account, condition, hostOf(this.context, userCodeOf([condition])));
    const { indexes, count } = this.select(chunk);
    return count === chunk.rows ? { rows: count, columns } : gatherRows(this.account, columns, indexes, count);
  }
}

/** Keeps the rows where `condition` is true, and of them the columns at `kept`. */
export function addFilter(pipe: Pipe, condition: Expr, kept: readonly number[]): Pipe {
  const imports = userCodeOf([condition]);
  return pipe.through(({ header, role }) =>
    describe(FilterTransform, {
      inputs: [header],
      outputs: [kept.map((position) => header[position]!)],
      imports,
      options: { condition: role === "main" ? condition : undefined, kept },
    }),
  );
}
