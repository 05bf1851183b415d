// The aggregates that give their rows' values together.
import { buildColumn, dataType, listReader, scalarReader } from "@millrace/chunk/internal";
import { call } from "../expression/call.js";
import type { Expr } from "../expression/expr.js";
import { constantValue } from "../signature.js";
import { arrayOf, collectingFirst, itemsOf } from "./buffers.js";
import { type AggregateFunction, type ColumnsAggregate, isAnyType } from "./definition.js";
import { listsByGroup, numberElements, sortedBy, stored } from "./finishing.js";
import { limitParameter, textParameter } from "./parameters.js";

/** The first `limit` values, as they came or in order. */
function listOf(value: Expr, limit: number, isSorted = false): ColumnsAggregate {
  const { arg, type: element, heldType, restore } = stored(value);
  const type = arrayOf(element);
  return {
    ...collectingFirst(isSorted ? Number.POSITIVE_INFINITY : limit),
    type,
    args: [arg],
    finishColumns: (context, [buffers]) => {
      const { account } = context;
      const items = itemsOf(context, buffers!, heldType);
      const { count: rows, elements } = items;
      if (limit === Number.POSITIVE_INFINITY)
        return { ...items.lists, type, children: [restore(account, elements, rows)] };
      const numbered = { rows, columns: [numberElements(context, items), elements] };
      const [groups, held] = (isSorted ? sortedBy(account, numbered, 2) : numbered).columns;
      return listsByGroup(context, type, { rows, columns: [groups!, restore(account, held!, rows)] }, limit);
    },
  };
}

function groupArray(name: string): AggregateFunction {
  return {
    name,
    arity: 1,
    parameters: [0, 1],
    alsoTakes: isAnyType,
    bind: ([arg], [limit]) => listOf(arg!, limitParameter(name, limit)),
  };
}

const GROUP_CONCAT: AggregateFunction = {
  name: "groupConcat",
  aliases: ["group_concat", "string_agg"],
  arity: [1, 2],
  parameters: [0, 2],
  alsoTakes: isAnyType,
  bind: (args, [separator, limit]) => {
    if (args[1]) constantValue("groupConcat", args, 1);
    const given = args[1]?.kind === "constant" ? args[1] : separator;
    const delimiter = given ? textParameter("groupConcat", given) : "";
    const text = args[0]!.type.kind === "String" ? args[0]! : call("toString", [args[0]!]);
    const parts = listOf(text, limitParameter("groupConcat", limit));
    const type = dataType("String");
    return {
      ...parts,
      type,
      finishColumns: (context, fields) => {
        const { account, rows } = context;
        const lists = parts.finishColumns(context, fields);
        const read = listReader(account.heap, lists, scalarReader(account.heap, lists.children![0]!));
        return buildColumn(account, type, rows, (row) => read(row).join(delimiter));
      },
    };
  },
};

export function listAggregates(): AggregateFunction[] {
  return [
    { ...groupArray("groupArray"), aliases: ["array_agg"] },
    { ...groupArray("groupUniqArray"), isDistinct: true },
    {
      ...groupArray("groupArraySorted"),
      parameters: [1, 1],
      bind: ([arg], [limit]) => listOf(arg!, limitParameter("groupArraySorted", limit), true),
    },
    GROUP_CONCAT,
  ];
}
