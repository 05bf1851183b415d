// The aggregates that give their rows' values together.
import type { DataType } from "@millrace/chunk";
import { dataType } from "@millrace/chunk/internal";
import { perAccount } from "../compiler/per-account.js";
import { compileExpressions } from "../compiler/program.js";
import { call } from "../expression/call.js";
import { column, constant, type Expr } from "../expression/expr.js";
import { arrayOf } from "../scalar/nested/arguments.js";
import { constantValue } from "../signature.js";
import { collecting, collectingFirst, itemsOf } from "./buffers.js";
import { preferring } from "./choosing.js";
import {
  type Accumulator,
  type AggregateFunction,
  type ColumnsAggregate,
  fieldStorageOf,
  isAnyType,
} from "./definition.js";
import { listsByGroup, numberElements, sortedBy } from "./finishing.js";
import { limitParameter, textParameter } from "./parameters.js";
import { stored } from "./stored.js";

/**
 * Keeps the least `limit` values among few others. The greatest of any `limit` kept values is a bound that no later
 * one need reach, so each block of that many gives a lower bound than the last.
 */
function collectingLeast(type: DataType, limit: number): Accumulator {
  const all = collecting(1);
  const isLess = preferring("lt");
  return {
    ...all,
    fields: [...all.fields, fieldStorageOf(type), fieldStorageOf(type), "u8", "f64"],
    update: (routine, state, cells, arena) => {
      const [, bound, greatest, hasBound, inBlock] = state;
      const { value } = cells[0]!;
      routine.if(isLess(routine, type, value, bound!.value).or(hasBound!.value.isZero()), () => {
        all.update(routine, state, cells, arena);
        routine.if(isLess(routine, type, greatest!.value, value).or(inBlock!.value.isZero()), () =>
          greatest!.set(value),
        );
        inBlock!.set(inBlock!.value.add(1));
        routine.if(inBlock!.value.eq(limit), () => {
          bound!.set(greatest!.value);
          hasBound!.set(1);
          inBlock!.set(0);
        });
      });
    },
  };
}

/** The first `limit` values, as they came or in order. */
function listOf(value: Expr, limit: number, isSorted = false): ColumnsAggregate {
  const { arg, type: element, heldType, restore } = stored(value);
  const type = arrayOf(element);
  return {
    ...(isSorted ? collectingLeast(heldType, limit) : collectingFirst(limit)),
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
    const joined = call("arrayStringConcat", [column(0, parts.type), constant(delimiter, type)]);
    const programFor = perAccount((account) => compileExpressions(account, [joined]));
    return {
      ...parts,
      type,
      finishColumns: (context, fields) =>
        programFor(context.account)({ rows: context.rows, columns: [parts.finishColumns(context, fields)] })[0]!,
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
