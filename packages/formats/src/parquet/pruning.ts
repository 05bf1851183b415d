// Rules out row groups and pages by their statistics. The bounds are compared by the engine's own functions.
import { MillraceError } from "@millrace/chunk";
import { type Account, type Column, isEnum, isInteger, scalarReader } from "@millrace/chunk/internal";
import { allOf, call, column, compileCondition, type Expr, MIRRORED_COMPARISONS } from "@millrace/functions";
import type { ByteSource } from "./byte-source.js";
import type { RowGroup, Span, Statistics } from "./footer.js";
import { check, MAX_FOOTER_BYTES } from "./limits.js";
import type { Leaf } from "./schema.js";
import { ENCODING, temporaryBytes } from "./stored-page.js";
import { asBytes, asFlag, asStruct, type Struct, ThriftReader } from "./thrift.js";
import { decodeValues } from "./values.js";

export const COLUMN_INDEX = { nullPages: 1, mins: 2, maxes: 3, order: 4 };
export const OFFSET_INDEX = { pages: 1, offset: 1, bytes: 2, firstRow: 3 };
export const MAX_LISTED_VALUES = 64;

/** A condition on a leaf's least and greatest value (columns 0 and 1) that holds if any row can pass. */
export interface BoundsTest {
  readonly leaf: Leaf;
  readonly condition: Expr;
}

/** `leaves` has the leaf of each of the conjunct's columns that is one. */
export function boundsTestOf(conjunct: Expr, leaves: readonly (Leaf | undefined)[]): BoundsTest | undefined {
  if (conjunct.kind !== "call") return undefined;
  const isMirrored = conjunct.args[0]?.kind === "constant";
  const [subject, ...values] = isMirrored ? [...conjunct.args].reverse() : conjunct.args;
  const name = isMirrored ? MIRRORED_COMPARISONS.get(conjunct.name) : conjunct.name;
  const leaf = subject?.kind === "column" ? leaves[subject.index] : undefined;
  if (!leaf || !name || leaf.physical === "INT96" || values.length === 0) return undefined;
  // Parquet orders these by their text, which is not how they compare.
  if (isEnum(leaf.type) || leaf.type.kind === "UUID") return undefined;
  // Text that is compared with another type is converted, which changes its order.
  const keepsOrder = ({ kind, type }: Expr): boolean =>
    kind === "constant" && (leaf.type.kind !== "String" || type.kind === "String");
  if (!values.every(keepsOrder)) return undefined;

  const [min, max] = [column(0, leaf.type), column(1, leaf.type)];
  const spans = (value: Expr): Expr =>
    call("and", [call("lessOrEquals", [min, value]), call("greaterOrEquals", [max, value])]);
  if (name === "equals") return { leaf, condition: spans(values[0]!) };
  // NULL and NaN, which bounds leave out, fail all of these.
  if (MIRRORED_COMPARISONS.has(name))
    return { leaf, condition: call(name, [name.startsWith("less") ? min : max, values[0]!]) };
  // A set converts its members to the column's type, which only integers and text are sure to survive.
  const isExact = ({ type }: Expr): boolean =>
    type.kind === leaf.type.kind ? type.kind === "String" || isInteger(type) : isInteger(type) && isInteger(leaf.type);
  if (name !== "in" || values.length > MAX_LISTED_VALUES || !values.every(isExact)) return undefined;
  return { leaf, condition: values.length === 1 ? spans(values[0]!) : call("or", values.map(spans)) };
}

export class Pruner {
  private readonly tests: readonly { leaf: Leaf; select: ReturnType<typeof compileCondition> }[];

  constructor(
    private readonly account: Account,
    private readonly source: ByteSource,
    tests: readonly BoundsTest[],
  ) {
    const leaves = new Map(tests.map(({ leaf }) => [leaf.index, leaf]));
    this.tests = [...leaves.values()].map((leaf) => {
      const conditions = tests.flatMap((test) => (test.leaf.index === leaf.index ? [test.condition] : []));
      return { leaf, select: compileCondition(account, allOf(conditions)) };
    });
  }

  /** Spans of the group's rows that certainly fail, in order of their starts. They may overlap. */
  failingRows({ rows, chunks }: RowGroup): Span[] {
    if (this.tests.some((test) => this.rulesOut(test, chunks[test.leaf.index]!.statistics)))
      return [{ start: 0, end: rows }];
    const failing = this.tests.flatMap((test) => {
      const index = chunks[test.leaf.index]!.pageIndex;
      return index
        ? pagesOf(this.readIndex(index.bounds), this.readIndex(index.locations), rows).filter((page) =>
            this.rulesOut(test, page),
          )
        : [];
    });
    return failing.sort((a, b) => a.start - b.start);
  }

  private readIndex(span: Span): Struct {
    check(span.end - span.start <= MAX_FOOTER_BYTES, "a page index is too long");
    return new ThriftReader(this.source.read(span)).struct();
  }

  private rulesOut({ leaf, select }: Pruner["tests"][number], { min, max, isAllNull }: Statistics): boolean {
    if (isAllNull) return leaf.type.nullable;
    if (min === undefined || max === undefined) return false;
    return this.account.scoped(() => {
      try {
        const columns = [decodeBound(this.account, leaf, min), decodeBound(this.account, leaf, max)];
        const [least, most] = columns.map((bound) => scalarReader(this.account.heap, bound)(0)!);
        // Bounds that are NaN, or out of order, say nothing.
        return least! <= most! && select({ rows: 1, columns }).count === 0;
      } catch (error) {
        if (error instanceof MillraceError && error.code !== "LOGICAL_ERROR") return false;
        throw error;
      }
    });
  }
}

/** A bound is a PLAIN value, except that a string has no length before it and may have been shortened. */
export function decodeBound(account: Account, leaf: Leaf, bound: string): Column {
  const bytes = temporaryBytes(account, bound.length);
  account.heap.u8.write(bound, bytes.start, bound.length, "latin1");
  const isText = leaf.type.kind === "String" || leaf.physical === "BYTE_ARRAY";
  const stored = isText ? ({ ...leaf, physical: "FIXED_LEN_BYTE_ARRAY", length: bound.length } as const) : leaf;
  return decodeValues(account, stored, ENCODING.plain, bytes, 1);
}

export function pagesOf(bounds: Struct, locations: Struct, rows: number): (Span & Statistics)[] {
  const starts = locations.list(OFFSET_INDEX.pages, asStruct).map((page) => page.count(OFFSET_INDEX.firstRow));
  const areNull = bounds.list(COLUMN_INDEX.nullPages, asFlag);
  const mins = bounds.list(COLUMN_INDEX.mins, asBytes);
  const maxes = bounds.list(COLUMN_INDEX.maxes, asBytes);
  check(
    [areNull, mins, maxes].every(({ length }) => length === starts.length),
    "a page index is damaged",
  );
  return starts.map((start, i) => {
    const end = starts[i + 1] ?? rows;
    check(start <= end, "a page index is out of order");
    return { start, end, isAllNull: areNull[i]!, min: mins[i]!.toString("latin1"), max: maxes[i]!.toString("latin1") };
  });
}
