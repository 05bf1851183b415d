import { column, type Expr, literalOf, nodesOf } from "@millrace/functions/internal";
import { joinStep } from "../../plan/join-step.js";
import { columnsOf, expressionStep, type Step } from "../../plan/step.js";
import type { Scope } from "../scope.js";

/** A left join of a SELECT's rows with a subquery's, with a column that says whether a row found a match. */
export class MarkJoin {
  readonly isMatched: Expr;
  private readonly left: Step;
  private readonly right: Step;

  constructor(
    private readonly scope: Scope,
    subquery: Step,
  ) {
    this.left = scope.relation!.plan;
    this.right = expressionStep(subquery, "Mark", [...columnsOf(subquery), { name: "exists", expr: literalOf(1n) }]);
    this.isMatched = this.rightColumn(subquery.header.length);
  }

  rightColumn(position: number): Expr {
    return column(this.left.header.length + position, this.right.header[position]!.type);
  }

  /** Makes it the plan of FROM, and returns `answer` as the scope knows it. The `deciding` values settle that answer. */
  attach(pairs: "all" | "first", conditions: readonly Expr[], answer: Expr, deciding: readonly Expr[]): Expr {
    const { left, right } = this;
    const { binder, subqueries } = this.scope;
    subqueries.plan = joinStep({ left, right, pairs, keepsUnmatchedLeft: true, conditions });
    const adopted = binder.pool.adopt(answer);
    for (const part of nodesOf([adopted])) {
      if (part.kind === "column" && part.index >= left.header.length) subqueries.dependencies.set(part, deciding);
    }
    return adopted;
  }
}
