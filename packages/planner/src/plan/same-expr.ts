import { sameType } from "@millrace/chunk/internal";
import type { Expr } from "@millrace/functions/internal";

/** Whether `expr`, which is over some of a table's `columns`, is the same as `key`, which is over all of them. */
export function isOverColumns(expr: Expr, columns: readonly number[], key: Expr): boolean {
  if (!sameType(expr.type, key.type)) return false;
  if (expr.kind === "column") return key.kind === "column" && columns[expr.index] === key.index;
  if (expr.kind === "constant") return key.kind === "constant" && Object.is(expr.value, key.value);
  if (key.kind !== "call" || expr.user || expr.name !== key.name || expr.args.length !== key.args.length) return false;
  return expr.args.every((arg, position) => isOverColumns(arg, columns, key.args[position]!));
}
