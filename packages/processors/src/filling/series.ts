import type { DataType } from "@millrace/chunk";
import {
  type Account,
  buildColumn,
  type Datum,
  integerRange,
  isFloat,
  type Scalar,
  scalarReader,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { compileExpressions, type Expr } from "@millrace/functions/internal";
import type { SortKey } from "@millrace/kernels/internal";
import type { Point, Series } from "./gaps.js";

/** A distance in the key's stored units or, for one of the calendar, the expression that adds it to column 0. */
export type Stride = Point | Expr;

export interface Fill {
  readonly from?: Point | undefined;
  readonly to?: Point | undefined;
  readonly step: Stride;
  readonly staleness?: Stride | undefined;
}

export interface FillKey extends SortKey, Fill {}

export function toPoint(type: DataType, value: Datum): Point | undefined {
  if (typeof value !== "number") return typeof value === "bigint" ? value : undefined;
  if (!isFloat(type)) return BigInt(value);
  return Number.isFinite(value) ? value : undefined;
}

export function toScalar(type: DataType, point: Point): Scalar {
  return widthOf(type) < 8 ? Number(point) : point;
}

export function seriesOf(account: Account, type: DataType, key: FillKey): Series {
  const { descending, nullsFirst, from, to, step, staleness } = key;
  const [min, max] = isFloat(type) ? [-Number.MAX_VALUE, Number.MAX_VALUE] : integerRange(type);
  const addStep = adderOf(account, type, step);
  return {
    ...{ descending, nullsFirst, from, to },
    next: (point) => {
      const next = addStep(point);
      // A date may wrap around, and a float may be too large to notice the step.
      return (descending ? next < point && next >= min : next > point && next <= max) ? next : undefined;
    },
    approach: (point, target) => {
      if (typeof step === "object") return point;
      if (typeof step === "bigint") return BigInt(target) - ((BigInt(target) - BigInt(point)) % step);
      return Number(point) + Math.floor((Number(target) - Number(point)) / step) * step;
    },
    staleAt: staleness === undefined ? () => undefined : adderOf(account, type, staleness),
  };
}

function adderOf(account: Account, type: DataType, stride: Stride): (point: Point) => Point {
  if (typeof stride === "bigint") return (point) => BigInt(point) + stride;
  if (typeof stride === "number") return (point) => Number(point) + stride;
  const program = compileExpressions(account, [stride]);
  return (point) =>
    account.scoped(() => {
      const column = buildColumn(account, withNullable(type, false), 1, () => toScalar(type, point));
      return BigInt(scalarReader(account.heap, program({ rows: 1, columns: [column] })[0]!)(0)!);
    });
}
