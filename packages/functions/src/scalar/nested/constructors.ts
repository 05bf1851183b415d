// Functions that make Arrays out of other values.
import { type DataType, MillraceError } from "@millrace/chunk";
import {
  allocateColumn,
  type Column,
  dataType,
  isInteger,
  isSigned,
  scalarReader,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { literal, type Term } from "@millrace/kernels";
import { registerOf } from "../../compiler/cell.js";
import { perAccount } from "../../compiler/per-account.js";
import { RowLoop } from "../../compiler/row-loop.js";
import { call, cast } from "../../expression/call.js";
import { datumExpr } from "../../expression/datum.js";
import { constant, type Expr, NULL } from "../../expression/expr.js";
import { checkTypes } from "../../signature.js";
import { commonTypeOf } from "../../types/common-type.js";
import { NUMBER_KINDS } from "../conversion.js";
import type { ColumnsContext, ColumnsOverload, ScalarFunction } from "../definition.js";
import { ANY_TYPES, arrayOf, elementOf, MANY } from "./arguments.js";
import { checkElementCount, chooseElements, emptyLists, Lists, listsOf } from "./lists.js";

function bindArray(args: readonly Expr[]): ColumnsOverload {
  const element = commonTypeOf(args);
  const type = arrayOf(element);
  return {
    type,
    args: args.map((arg) => cast(arg, element)),
    canFail: false,
    columns: (context, columns) =>
      columns.length > 0 ? listsOf(context, columns) : emptyLists(context.account, type, context.rows),
  };
}

/** The size that each row asks for, which is 0 where it is skipped, and the sum of their magnitudes. */
export function sizesOf(
  { account, rows, skipped }: ColumnsContext,
  column: Column,
): { sizes: Float64Array; total: number } {
  const read = scalarReader(account.heap, column);
  const sizes = new Float64Array(rows);
  let total = 0;
  for (let row = 0; row < rows; row++) {
    if (!account.heap.u8[skipped + row]) sizes[row] = Number(read(row));
    total += Math.abs(sizes[row]!);
  }
  return { sizes, total };
}

function bindWithConstant(args: readonly Expr[]): ColumnsOverload {
  checkTypes("arrayWithConstant", args.slice(0, 1), (type) => isInteger(type) && !type.nullable);
  return {
    type: arrayOf(args[1]!.type),
    columns: (context, [counts, values]) => {
      const { sizes, total } = sizesOf(context, counts!);
      if (sizes.some((size) => size < 0))
        throw new MillraceError("TOO_LARGE_ARRAY_SIZE", "An array's size cannot be negative");
      return chooseElements(context, values!, total, (row, chosen) => {
        for (let i = 0; i < sizes[row]!; i++) chosen.push(row);
      });
    },
  };
}

/** The two loops of `range`, over its start, end and step. One sets the lists and the other fills them. */
function rangeLoops(loops: readonly [RowLoop, RowLoop], type: DataType): void {
  const register = isSigned(type) ? "i64" : "u64";
  const operandsOf = (loop: RowLoop, row: Term): Term[] =>
    [0, 1, 2].map((input) => loop.routine.let(loop.read(input, type, row).value.to(register)));
  const [measuring, filling] = loops;

  measuring.routine.forRange(measuring.rows, (row) => {
    const { routine } = measuring;
    const [start, end, step] = operandsOf(measuring, row) as [Term, Term, Term];
    const counts = routine.let(measuring.argument(0).add(row).load("u8").isZero());
    measuring.failIf(counts.and(step.isZero()), {
      code: "ARGUMENT_OUT_OF_BOUND",
      message: "The step of a range cannot be 0",
    });
    const isDown = routine.let(step.lt(0));
    const distance = isDown.select(start.sub(end), end.sub(start)).to("u64");
    const stride = isDown.select(literal(register, 0).sub(step), step).to("u64");
    const length = routine.let(literal("u64", 0));
    routine.if(counts.and(isDown.select(start.gt(end), start.lt(end))), () =>
      routine.set(length, distance.sub(1).div(stride).add(1)),
    );
    measuring.write({ type: dataType("Float64"), value: length.to("f64") }, row);
  });

  const cursor = filling.routine.let(filling.argument(0));
  filling.routine.forRange(filling.rows, (row) => {
    const { routine } = filling;
    const [start, , step] = operandsOf(filling, row);
    const value = routine.let(start!);
    routine.forRange(routine.let(filling.read(3, dataType("Float64"), row).value.to("u32")), () => {
      filling.store({ type, value: value.to(registerOf(type)) }, cursor);
      routine.set(cursor, cursor.add(widthOf(type)));
      routine.set(value, value.add(step!));
    });
  });
}

function bindRange(written: readonly Expr[]): ColumnsOverload {
  checkTypes("range", written, isInteger);
  const element = withNullable(commonTypeOf(written), false);
  const type = arrayOf(element);
  const given = written.map((arg) => cast(arg, element));
  const number = (value: number): Expr => cast(constant(value, dataType("UInt8")), element);
  const loopsFor = perAccount((account) => {
    const loops = [new RowLoop(account), new RowLoop(account)] as const;
    rangeLoops(loops, element);
    return loops;
  });
  // With only an end, that must not be negative.
  const checked = given.length === 1 && isSigned(element) ? [call("less", [given[0]!, number(0)])] : [];
  return {
    type,
    args: [...(given.length === 1 ? [number(0), given[0]!] : given.slice(0, 2)), given[2] ?? number(1), ...checked],
    columns: (context, columns) => {
      const { account, rows, skipped } = context;
      if (columns[3] && sizesOf(context, columns[3]).total > 0)
        throw new MillraceError("ARGUMENT_OUT_OF_BOUND", "The end of a range cannot be negative");
      const [measuring, filling] = loopsFor(account);
      const inputs = columns.slice(0, 3);
      const sizes = measuring.run({ rows, inputs, numbers: [skipped] }).outputs[0]!;
      const lengths = account.heap.f64.subarray(sizes.values / 8);
      const lists = Lists.allocate(account, type, rows);
      let count = 0;
      for (let row = 0; row < rows; count += lengths[row++]!) lists.set(row, count, lengths[row]!);
      checkElementCount(count, "ARGUMENT_OUT_OF_BOUND");
      const elements = allocateColumn(account, element, count);
      filling.run({ rows, inputs: [...inputs, sizes], numbers: [elements.values] });
      return lists.over(elements);
    },
  };
}

export function constructorFunctions(): ScalarFunction[] {
  const position = (value: Expr): Expr => cast(value, dataType("UInt32"));
  const one = constant(1, dataType("UInt8"));
  return [
    { ...ANY_TYPES, name: "array", arity: [0, MANY], handlesNulls: true, bind: bindArray },
    { ...ANY_TYPES, name: "arrayWithConstant", arity: 2, handlesNulls: true, bind: bindWithConstant },
    {
      name: "range",
      arity: [1, 3],
      handlesNulls: true,
      bind: (args) => (args.some(({ type }) => type.kind === "Nothing") ? NULL : bindRange(args)),
    },
    {
      ...ANY_TYPES,
      name: "arrayEnumerate",
      arity: 1,
      bind: (args) => {
        elementOf("arrayEnumerate", args);
        return call("range", [one, position(call("plus", [call("length", args), one]))]);
      },
    },
    ...([...NUMBER_KINDS, "String", "Date", "DateTime"] as const).map((kind) => ({
      name: `emptyArray${kind}`,
      arity: 0,
      bind: () => datumExpr([], arrayOf(dataType(kind))),
    })),
  ];
}
