import { isNumber, scalarReader } from "@millrace/chunk/internal";
import { perAccount } from "../compiler/per-account.js";
import { column } from "../expression/expr.js";
import { Reducer } from "../grouping/reducer.js";
import { NOT_FOUND, pickElements } from "../scalar/nested/lists.js";
import type { AggregateCall } from "./aggregate-call.js";
import { collecting, itemsOf } from "./buffers.js";
import type { AggregateOverload, ColumnsAggregate } from "./definition.js";
import { GROUP_NUMBER, numberElements } from "./finishing.js";
import { counted } from "./general.js";

/** Over no rows it gives its type's default, and not NaN or the like. */
export function orDefault(inner: AggregateOverload): AggregateOverload {
  const common = { ...counted(inner), type: inner.type };
  if ("finish" in inner) {
    if (!isNumber(inner.type)) return inner;
    return { ...common, finish: (routine, state) => state.at(-1)!.ne(0).select(inner.finish(routine, state), 0) };
  }
  return {
    ...common,
    finishColumns: (context, fields) => {
      const { account, rows } = context;
      const countAt = scalarReader(account.heap, fields.at(-1)!);
      const results = inner.finishColumns(context, fields.slice(0, -1));
      return pickElements(account, results, rows, (row) => (countAt(row) === 0n ? NOT_FOUND : row));
    },
  };
}

/** A DISTINCT aggregate, over arguments of its own, whose states can be merged even if they saw the same rows. */
export function mergeableDistinct(distinct: AggregateCall): ColumnsAggregate {
  const args = distinct.args.map(({ type }, i) => column(i, type));
  const reducerFor = perAccount(
    (account) => new Reducer(account, [GROUP_NUMBER], { ...distinct, args, condition: undefined }),
  );
  const rows = collecting(args.length);
  return {
    ...rows,
    type: distinct.type,
    finishColumns: (context, buffers) => {
      const items = args.map(({ type }, i) => itemsOf(context, buffers[i]!, { ...type, nullable: false }));
      const input = { rows: items[0]!.count, columns: items.map(({ elements }) => elements) };
      return reducerFor(context.account).reduce(context, numberElements(context, items[0]!), input);
    },
  };
}
