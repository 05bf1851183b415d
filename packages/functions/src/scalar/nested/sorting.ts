import { type Account, type Column, dataType, isNested, NO_NULLS, withOwners } from "@millrace/chunk/internal";
import { gatherColumn, sortRows } from "@millrace/kernels";
import type { Expr } from "../../expression/expr.js";
import { mapOver } from "../../expression/lambda.js";
import type { ColumnsOverload, ScalarFunction } from "../definition.js";
import { packed } from "../packing/functions.js";
import { elementOf } from "./arguments.js";
import { higherOrder } from "./lambdas.js";
import { flattenTogether, Indexes, rowsOfElements } from "./lists.js";

const INDEX = dataType("UInt32");

function indexColumn(address: number): Column {
  return { type: INDEX, values: address, nulls: NO_NULLS, owners: [] };
}

/** There may be more elements than there are zeros at `NO_NULLS`. */
function withOwnMask(account: Account, column: Column, rows: number): Column {
  if (!column.type.nullable || column.nulls !== NO_NULLS) return column;
  const nulls = account.releaseLater(account.allocateZeroed(rows));
  return withOwners({ ...column, nulls }, [nulls]);
}

/** Sorts the elements of all the lists at once: by row, by key, and then by place, so that ties keep their order. */
function bindSort(name: string, list: Expr, keys: Expr, descending: boolean): ColumnsOverload {
  const pack = (key: Expr): Expr => packed(key, descending ? "nullsFirst" : "nullsLast");
  return {
    type: list.type,
    args: [list, isNested(elementOf(name, [keys])) ? mapOver([keys], pack) : keys],
    columns: (context, columns) => {
      const { account, rows } = context;
      const { lists, elements, count } = flattenTogether(context, name, columns);
      if (count === 0) return lists;
      const places = new Indexes(account, count);
      places.pushRange(0, count);
      const owners = rowsOfElements(account, lists, rows, count);
      const keyed = [indexColumn(owners), withOwnMask(account, elements[1]!, count), indexColumn(places.address)];
      const order = keyed.map((_, column) => ({ column, descending: descending && column === 1, nullsFirst: false }));
      const sorted = sortRows(account, { rows: count, columns: keyed }, order).columns[2]!;
      return { ...lists, children: [gatherColumn(account, elements[0]!, sorted.values, count)] };
    },
  };
}

export function sortingFunctions(): ScalarFunction[] {
  return ["arraySort", "arrayReverseSort", "mapSort", "mapReverseSort"].map((name) =>
    higherOrder(name, { isLambdaOptional: true, takesMap: name.startsWith("map") }, (list, keys) =>
      bindSort(name, list, keys, name.includes("Reverse")),
    ),
  );
}
