import { type DataType, MillraceError } from "@millrace/chunk";
import {
  allocateColumn,
  buildDatumColumn,
  type Column,
  dataType,
  defaultScalar,
  isFloat,
  isNumber,
  isSigned,
  isTemporal,
  listReader,
  type Scalar,
  scalarReader,
  storageOf,
  VIEW_BYTES,
  VIEW_LENGTH,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { aggregatingModule, kernelsOf } from "@millrace/kernels/internal";
import { checkCancelled } from "../compiler/lifting.js";
import type { ConstantExpr, Expr } from "../expression/expr.js";
import { arrayOf } from "../scalar/nested/arguments.js";
import { checkTypes } from "../signature.js";
import { isDecimal } from "../types/decimals.js";
import { collecting, sampling } from "./buffers.js";
import type { Accumulator, AggregateFunction, FinishContext } from "./definition.js";
import { listsByGroup, sortedBy } from "./finishing.js";
import { tallying, weightOf } from "./frequencies.js";
import { numberParameter } from "./parameters.js";
import { stored } from "./stored.js";

/** One group's values, by their places in sorted order. */
interface Ranking {
  readonly count: number;
  at(rank: number): Scalar;
}

interface Method {
  /** What follows `quantile`, `quantiles` or `median` in its names. */
  readonly suffix: string;
  /** Of a larger group it keeps a sample. */
  readonly capacity?: number;
  readonly isWeighted?: true;
  readonly refusesDecimals?: true;
  resultType?(arg: DataType): DataType;
  /** There is at least one value. */
  pick(values: Ranking, level: number): Scalar;
}

function exact({ count, at }: Ranking, level: number): Scalar {
  return at(Math.min(count - 1, Math.floor(level * count)));
}

/** The least value that this share of them are no greater than. */
function nearestRank({ count, at }: Ranking, level: number): Scalar {
  return at(Math.max(0, Math.ceil(level * count) - 1));
}

/** Reads between two values, at a place that counts from 1, as a spreadsheet does. */
function between({ count, at }: Ranking, place: number): number {
  const whole = Math.floor(place);
  if (whole < 1 || whole >= count) return Number(at(whole < 1 ? 0 : count - 1));
  const low = Number(at(whole - 1));
  return low + (place - whole) * (Number(at(whole)) - low);
}

/** The same line as `between` reads, but rounded as ClickHouse's `quantile` rounds it. */
function blended({ count, at }: Ranking, level: number): Scalar {
  const place = level * (count - 1);
  const rank = Math.floor(place);
  if (rank === count - 1) return Number(at(rank));
  return Number(at(rank)) * (rank + 1 - place) + Number(at(rank + 1)) * (place - rank);
}

const FLOAT = dataType("Float64");

const METHODS: readonly Method[] = [
  { suffix: "", capacity: 1 << 16, resultType: (arg) => (isNumber(arg) ? FLOAT : arg), pick: blended },
  {
    suffix: "TDigest",
    capacity: 1 << 20,
    refusesDecimals: true,
    resultType: (arg) => (isNumber(arg) ? dataType("Float32") : arg),
    pick: nearestRank,
  },
  { suffix: "Exact", pick: exact },
  { suffix: "ExactHigh", pick: exact },
  { suffix: "ExactLow", pick: (values, level) => (level === 0.5 ? nearestRank : exact)(values, level) },
  { suffix: "ExactWeighted", isWeighted: true, pick: nearestRank },
  {
    suffix: "ExactInclusive",
    refusesDecimals: true,
    resultType: () => FLOAT,
    pick: (values, level) => between(values, level * (values.count - 1) + 1),
  },
  {
    suffix: "ExactExclusive",
    refusesDecimals: true,
    resultType: () => FLOAT,
    pick: (values, level) => {
      if (level > 0 && level < 1) return between(values, level * (values.count + 1));
      throw new MillraceError("BAD_ARGUMENTS", "An exclusive quantile cannot have the level 0 or 1");
    },
  },
];

/** A state, and the way to rank each group's values. A ranking is valid until the next is asked for. */
interface Ranker extends Accumulator {
  rankings(context: FinishContext, fields: readonly Column[]): (group: number) => Ranking;
}

/** Copies one group at a time to where it can be rearranged, and sorts no more of it than is asked for. */
function selector(type: DataType, capacity: number | undefined): Ranker {
  const width = widthOf(type);
  return {
    ...(capacity ? sampling(type, capacity) : collecting(1)),
    rankings: ({ account, rows }, [buffers]) => {
      const { heap } = account;
      const { copyItems, selectRank } = kernelsOf(aggregatingModule, heap);
      const countOf = (group: number): number =>
        heap.u32[(buffers!.values + group * VIEW_BYTES + VIEW_LENGTH) >>> 2]! / width;
      let most = 0;
      for (let group = 0; group < rows; group++) most = Math.max(most, countOf(group));
      const scratch = allocateColumn(account, type, most);
      const read = scalarReader(heap, scratch);
      const [signed, float] = [Number(isSigned(type)), Number(isFloat(type))];
      return (group) => {
        const count = countOf(group);
        copyItems(scratch.values, buffers!.values + group * VIEW_BYTES);
        if (storageOf(type) === "i128") {
          return {
            count,
            at: scalarReader(heap, sortedBy(account, { rows: count, columns: [scratch] }, 1).columns[0]!),
          };
        }
        let previous = -1;
        const at = (rank: number): Scalar => {
          const [from, to] = rank > previous ? [previous + 1, count] : [0, previous + 1];
          selectRank(scratch.values + from * width, to - from, rank - from, width, signed, float);
          previous = rank;
          return read(rank);
        };
        return { count, at };
      };
    },
  };
}

/** A value takes as many ranks as its weight. */
function weigher(name: string, args: readonly Expr[]): Ranker {
  const tally = tallying([stored(args[0]!)], weightOf(name, args));
  return {
    ...tally,
    rankings: (context, fields) => {
      const { heap } = context.account;
      const sorted = sortedBy(context.account, tally.totals(context, fields), 2);
      const [, value, weight] = sorted.columns.map((column) => scalarReader(heap, column));
      const rowsOf = listReader(heap, listsByGroup(context, arrayOf(args[0]!.type), sorted), (row) => row);
      return (group) => {
        const rows = rowsOf(group);
        let count = 0;
        const ends = rows.map((row) => (count += Number(weight!(row))));
        return { count, at: (rank) => value!(rows[ends.findIndex((end) => end > rank)]!) };
      };
    },
  };
}

function skippingNaN(inner: Accumulator): Accumulator["update"] {
  return (routine, state, cells, arena) => {
    const { type, value } = cells.at(-1)!;
    if (isFloat(type)) routine.if(value.eq(value), () => inner.update(routine, state, cells, arena));
    else inner.update(routine, state, cells, arena);
  };
}

function levelOf(name: string, parameter: ConstantExpr): number {
  const level = numberParameter(name, parameter);
  if (level >= 0 && level <= 1) return level;
  throw new MillraceError("PARAMETER_OUT_OF_BOUND", `The level of ${name} must be from 0 to 1, not ${level}`);
}

/** A picked value as one of the result's type. A fraction is dropped where the type has none. */
function converterTo(type: DataType): (value: Scalar) => Scalar {
  if (typeof defaultScalar(type) !== "bigint") return Number;
  return (value) => (typeof value === "number" ? BigInt(Math.trunc(value)) : value);
}

function quantile(method: Method, isPlural: boolean): AggregateFunction {
  const { suffix, isWeighted, pick } = method;
  const name = `quantile${isPlural ? "s" : ""}${suffix}`;
  return {
    name,
    aliases: isPlural ? [] : [`median${suffix}`],
    arity: isWeighted ? 2 : 1,
    parameters: isPlural ? [1, Number.POSITIVE_INFINITY] : [0, 1],
    alsoTakes: isDecimal,
    ...(isWeighted && { isWeighted }),
    bind: (args, parameters) => {
      checkTypes(
        name,
        args,
        (type) => isNumber(type) || isTemporal(type) || (isDecimal(type) && !method.refusesDecimals),
      );
      const levels = parameters.length > 0 ? parameters.map((level) => levelOf(name, level)) : [0.5];
      const argType = withNullable(args[0]!.type, false);
      const element = method.resultType?.(argType) ?? argType;
      const type = isPlural ? arrayOf(element) : element;
      const ranker = isWeighted ? weigher(name, args) : selector(argType, method.capacity);
      const convert = converterTo(element);
      const overNoRows = isFloat(element) && !isWeighted ? Number.NaN : 0;
      return {
        ...ranker,
        type,
        update: skippingNaN(ranker),
        finishColumns: (context, fields) => {
          const rankingOf = ranker.rankings(context, fields);
          const results = Array.from({ length: context.rows }, (_, group) => {
            checkCancelled(context.host);
            const values = rankingOf(group);
            const picked = levels.map((level) => convert(values.count > 0 ? pick(values, level) : overNoRows));
            return isPlural ? picked : picked[0]!;
          });
          return buildDatumColumn(context.account, type, results);
        },
      };
    },
  };
}

export function quantileAggregates(): AggregateFunction[] {
  return METHODS.flatMap((method) => [quantile(method, false), quantile(method, true)]);
}
