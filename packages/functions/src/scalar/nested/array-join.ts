import { type Account, type Column, childTypes, notImplemented, type RowSet } from "@millrace/chunk/internal";
import { gatherColumn, gatherRows } from "@millrace/kernels";
import type { Expr } from "../../expression/expr.js";
import { illegalTypes } from "../../signature.js";
import type { ScalarFunction } from "../definition.js";
import { ANY_TYPES } from "./arguments.js";
import { countElements, Indexes, Lists, NOT_FOUND, pickElements, unequalSizes } from "./lists.js";

const NAME = "arrayJoin";

export function isArrayJoin(expr: Expr): boolean {
  return expr.kind === "call" && expr.name === NAME && !expr.user;
}

/** It changes the number of rows, so the planner makes a step of it, and it is never computed as others are. */
export function arrayJoinFunction(): ScalarFunction {
  return {
    ...ANY_TYPES,
    name: NAME,
    aliases: ["unnest"],
    arity: 1,
    handlesNulls: true,
    isVolatile: true,
    bind: (args) => {
      const [element] = childTypes(args[0]!.type);
      if (!element || args[0]!.type.kind === "Tuple") throw illegalTypes(NAME, args);
      return {
        type: element,
        columns: () => {
          throw notImplemented(`${NAME} in this place`);
        },
      };
    },
  };
}

/** The next element to give: one of a row's, from 0. */
export interface ElementPlace {
  readonly row: number;
  readonly element: number;
}

export interface ElementRows extends RowSet {
  readonly next: ElementPlace;
}

/**
 * Gives up to `most` rows, from `from` on: one for each element of a row's `lists`, which has the row's own columns and
 * then that element of each list. With `keepsEmpty`, empty lists give one row with default elements.
 */
export function joinElements(
  account: Account,
  { rows, columns }: RowSet,
  lists: readonly Column[],
  { from, most, keepsEmpty }: { readonly from: ElementPlace; readonly most: number; readonly keepsEmpty: boolean },
): ElementRows {
  const [first, ...others] = lists.map((column) => new Lists(account.heap, column));
  const capacity =
    from.row + from.element === 0 ? Math.min(most, rows + countElements(account, lists[0]!, rows)) : most;
  const [owners, places] = [new Indexes(account, capacity), new Indexes(account, capacity)];
  const [ownerItems, placeItems] = [owners.items, places.items];
  let { row, element } = from;
  let count = 0;
  for (; row < rows; row++, element = 0) {
    const length = first!.length(row);
    for (const other of others) if (other.length(row) !== length) throw unequalSizes("ARRAY JOIN");
    const size = keepsEmpty ? Math.max(length, 1) : length;
    for (const end = Math.min(size, element + capacity - count); element < end; count++) {
      ownerItems[count] = row;
      placeItems[count] = element++;
    }
    if (element < size) break;
  }

  const elements = [first!, ...others].map((list) => {
    if (keepsEmpty) {
      const locate = (i: number): number =>
        list.length(ownerItems[i]!) > 0 ? list.start(ownerItems[i]!) + placeItems[i]! : NOT_FOUND;
      return pickElements(account, list.elements, count, locate);
    }
    const { address, items } = new Indexes(account, count);
    for (let i = 0; i < count; i++) items[i] = list.start(ownerItems[i]!) + placeItems[i]!;
    return gatherColumn(account, list.elements, address, count);
  });
  const repeated = gatherRows(account, columns, owners.address, count).columns;
  return { rows: count, columns: [...repeated, ...elements], next: { row, element } };
}
