import type { Chunk, RowSet } from "@millrace/chunk/internal";
import { compileExpressions, type Expr } from "@millrace/functions/internal";
import type { Pipe } from "@millrace/graph";
import { describe, SimpleTransform } from "@millrace/graph/internal";
import { hostOf, userCodeOf } from "./user-code.js";

/** Computes its output's columns from its input's. A column that passes through unchanged is not copied. */
export class ExpressionTransform extends SimpleTransform<{ readonly exprs: readonly Expr[] }> {
  static readonly kind = "ExpressionTransform";
  private program: ReturnType<typeof compileExpressions> | undefined;

  protected transform(chunk: Chunk): RowSet {
    const { exprs } = this.options;
    this.program ??= compileExpressions(this.account, exprs, hostOf(this.context, userCodeOf(exprs)));
    return { rows: chunk.rows, columns: this.program(chunk) };
  }
}

export interface NamedExpr {
  readonly name: string;
  readonly expr: Expr;
}

export function addExpression(pipe: Pipe, columns: readonly NamedExpr[]): Pipe {
  const exprs = columns.map(({ expr }) => expr);
  const outputs = [columns.map(({ name, expr }) => ({ name, type: expr.type }))];
  const imports = userCodeOf(exprs);
  return pipe.through(({ header }) =>
    describe(ExpressionTransform, { inputs: [header], outputs, imports, options: { exprs } }),
  );
}
