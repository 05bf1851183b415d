import type { Expr } from "./expr.js";

export type Rewrite = (expr: Expr) => Expr;

/** Rewrites the outermost parts for which `replace` gives something, which must have the same type. */
export function rewriter(replace: (expr: Expr) => Expr | undefined): Rewrite {
  const done = new Map<Expr, Expr>();
  const rewrite = (expr: Expr): Expr => {
    if (expr.kind === "constant") return expr;
    let result = done.get(expr) ?? replace(expr);
    if (!result && expr.kind === "call") {
      const args = expr.args.map(rewrite);
      if (args.some((arg, position) => arg !== expr.args[position])) result = { ...expr, args };
    }
    done.set(expr, result ?? expr);
    return result ?? expr;
  };
  return rewrite;
}
