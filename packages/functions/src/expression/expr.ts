import type { DataType } from "@millrace/chunk";
import { dataType, type Scalar, toByteString } from "@millrace/chunk/internal";
import type { UserFunction } from "../user/user-function.js";

/** A typed expression over a chunk's columns. It is plain data, and may share subexpressions. */
export type Expr = ColumnExpr | ConstantExpr | CallExpr;

export interface ColumnExpr {
  readonly kind: "column";
  readonly type: DataType;
  readonly index: number;
}

export interface ConstantExpr {
  readonly kind: "constant";
  readonly type: DataType;
  readonly value: Scalar;
}

/** Make one with `call`. The arguments are as they were written: conversions are left to the compiler. */
export interface CallExpr {
  readonly kind: "call";
  readonly type: DataType;
  /** The function's main name. */
  readonly name: string;
  readonly args: readonly Expr[];
  /** Set if the function is a user's, and so in no catalogue. */
  readonly user?: UserFunction | undefined;
}

export function column(index: number, type: DataType): ColumnExpr {
  return { kind: "column", type, index };
}

export function constant(value: Scalar, type: DataType): ConstantExpr {
  return { kind: "constant", type, value };
}

export function textConstant(text: string): ConstantExpr {
  return constant(toByteString(text), dataType("String"));
}

export const NULL: ConstantExpr = constant(null, dataType("Nothing", true));

/** Visits each distinct node of some expressions once. */
export function* nodesOf(roots: readonly Expr[]): Generator<Expr, void> {
  const seen = new Set(roots);
  // A Set's iterator also visits what is added on the way.
  for (const expr of seen) {
    yield expr;
    if (expr.kind === "call") for (const arg of expr.args) seen.add(arg);
  }
}
