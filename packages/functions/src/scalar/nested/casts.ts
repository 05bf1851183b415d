import { type DataType, typeName } from "@millrace/chunk";
import {
  type Account,
  buildDatumColumn,
  type Column,
  childTypes,
  dataType,
  MAX_CHUNK_ROWS,
  notImplemented,
  sliceColumn,
} from "@millrace/chunk/internal";
import { concatColumn } from "@millrace/kernels";
import { compileExpressions } from "../../compiler/program.js";
import { call, cast } from "../../expression/call.js";
import { column, constant, type Expr } from "../../expression/expr.js";
import type { ColumnsOverload } from "../definition.js";
import { tupleOf } from "./constructors.js";
import { lengthOf, startOf } from "./lists.js";

/** For a cast with an Array, a Map or a Tuple on either side. */
export function bindNestedCast(source: Expr, to: DataType): ColumnsOverload {
  const from = source.type;
  if (from.kind === "Tuple" && to.kind === "Tuple" && from.elements.length === to.elements.length) {
    // Where both have names, elements are matched by those.
    const positions = to.elements.map((_, i) => (from.names && to.names ? from.names.indexOf(to.names[i]!) : i));
    const elementAt = (position: number): Expr =>
      call("tupleElement", [source, constant(position + 1, dataType("UInt32"))]);
    if (!positions.includes(-1))
      return tupleOf(
        to,
        positions.map((position, i) => cast(elementAt(position), to.elements[i]!)),
      );
  } else if (from.kind === to.kind && from.kind !== "Tuple") return bindListCast(source, to);
  throw notImplemented(`Converting ${typeName(from)} to ${typeName(to)}`);
}

function bindListCast(source: Expr, type: DataType): ColumnsOverload {
  const [from, to] = [childTypes(source.type)[0]!, childTypes(type)[0]!];
  // Only empty lists have elements of these types.
  const isEmpty = [from, ...(source.type.kind === "Map" ? childTypes(from) : [])].some(
    ({ kind, nullable }) => kind === "Nothing" && !nullable,
  );
  const conversion = isEmpty ? undefined : cast(column(0, from), to);
  const programs = new WeakMap<Account, ReturnType<typeof compileExpressions>>();
  return {
    type,
    args: [source],
    columns: ({ account, rows }, [lists]) => {
      // Packing leaves out the elements of rows that a filter dropped, which must not fail.
      const packed = concatColumn(account, [{ column: lists!, rows }]);
      const count = rows === 0 ? 0 : startOf(account.heap, packed, rows - 1) + lengthOf(account.heap, packed, rows - 1);
      if (!conversion || count === 0) return { ...packed, children: [buildDatumColumn(account, to, [])] };
      const program = programs.get(account) ?? compileExpressions(account, [conversion]);
      programs.set(account, program);
      const parts: { column: Column; rows: number }[] = [];
      for (let first = 0; first < count; first += MAX_CHUNK_ROWS) {
        const slice = {
          rows: Math.min(MAX_CHUNK_ROWS, count - first),
          columns: [sliceColumn(packed.children![0]!, first)],
        };
        parts.push({ column: program(slice)[0]!, rows: slice.rows });
      }
      return { ...packed, children: [parts.length === 1 ? parts[0]!.column : concatColumn(account, parts)] };
    },
  };
}
