// Statistics that follow from sums of products, by the formulas that ClickHouse rounds with.
import type { DataType } from "@millrace/chunk";
import { buildColumn, dataType, isNumber, scalarReader, tupleColumn } from "@millrace/chunk/internal";
import { literal, type Routine, type Term } from "@millrace/kernels/internal";
import { cast } from "../expression/call.js";
import type { Expr } from "../expression/expr.js";
import { checkTypes } from "../signature.js";
import { isDecimal } from "../types/decimals.js";
import type { Accumulator, AggregateFunction } from "./definition.js";
import { addFields, addTo } from "./general.js";

const FLOAT = dataType("Float64");

/** Sums products of the arguments. A product is written as its factors: "" counts rows, and "xxy" is x² y. */
function sumsOf(products: readonly string[], args: readonly Expr[]): Accumulator {
  return {
    args: args.map((arg) => (isDecimal(arg.type) ? cast(arg, dataType("Float64", arg.type.nullable)) : arg)),
    fields: products.map(() => "f64"),
    update: (routine, state, cells) => {
      const [x, y] = cells.map(({ value }) => routine.let(value.to("f64")));
      for (const [i, product] of products.entries()) {
        const factors = [...product].map((factor): Term => (factor === "x" ? x! : y!));
        addTo(state[i]!, factors.length > 0 ? factors.reduce((all, factor) => all.mul(factor)) : 1);
      }
    },
    merge: addFields,
  };
}

type Formula = (routine: Routine, sums: readonly Term[]) => Term;

function statistic(
  name: string,
  products: readonly string[],
  formula: Formula,
  ...aliases: string[]
): AggregateFunction {
  const arity = products.includes("y") ? 2 : 1;
  const takes = (type: DataType): boolean => isNumber(type) || (arity === 1 && isDecimal(type));
  return {
    name,
    aliases,
    arity,
    alsoTakes: isDecimal,
    bind: (args) => {
      checkTypes(name, args, takes);
      const type = args.every((arg) => arg.type.kind === "Float32") ? dataType("Float32") : FLOAT;
      return { ...sumsOf(products, args), type, finish: formula };
    },
  };
}

function nanUnless(isDefined: Term, value: Term): Term {
  return isDefined.select(value, Number.NaN);
}

/** A sample has one degree of freedom less than a population. */
const LOST_FREEDOM = { Pop: 0, Samp: 1 } as const;

/** The sum of the products of two values' distances from their means. */
function centred(n: Term, x: Term, y: Term, xy: Term): Term {
  return xy.sub(x.mul(y).div(n));
}

function variance(routine: Routine, [n, x, xx]: readonly Term[], lost: number): Term {
  const value = routine.let(centred(n!, x!, x!, xx!).div(n!.sub(lost)));
  // Rounding can take it below zero.
  return routine.let(nanUnless(n!.gt(lost), value.lt(0).select(literal("f64", 0), value)));
}

function skewness(routine: Routine, sums: readonly Term[], lost: number): Term {
  const [n, x, xx, xxx] = sums;
  const spread = variance(routine, sums, lost);
  const moment = xxx!.sub(xx!.mul(3).sub(x!.mul(2).mul(x!).div(n!)).mul(x!).div(n!)).div(n!);
  return nanUnless(spread.gt(0), moment.div(spread.mul(spread.apply("sqrt"))));
}

function kurtosis(routine: Routine, sums: readonly Term[], lost: number): Term {
  const [n, x, xx, xxx, xxxx] = sums;
  const spread = variance(routine, sums, lost);
  const inner = xx!.mul(6).sub(x!.mul(3).mul(x!).div(n!)).mul(x!).div(n!);
  const moment = xxxx!.sub(xxx!.mul(4).sub(inner).mul(x!).div(n!)).div(n!);
  return nanUnless(spread.gt(0), moment.div(spread.mul(spread)));
}

function moments(of: keyof typeof LOST_FREEDOM): AggregateFunction[] {
  const lost = LOST_FREEDOM[of];
  const suffix = of.toUpperCase();
  const powers = ["", "x", "xx", "xxx", "xxxx"];
  const deviation: Formula = (routine, sums) => variance(routine, sums, lost).apply("sqrt");
  const covariance: Formula = (_, [n, x, y, xy]) => nanUnless(n!.gt(lost), centred(n!, x!, y!, xy!).div(n!.sub(lost)));
  return [
    statistic(`var${of}`, powers.slice(0, 3), (routine, sums) => variance(routine, sums, lost), `VAR_${suffix}`),
    statistic(`stddev${of}`, powers.slice(0, 3), deviation, `STDDEV_${suffix}`, of === "Pop" ? "STD" : "STDDEV"),
    statistic(`skew${of}`, powers.slice(0, 4), (routine, sums) => skewness(routine, sums, lost)),
    statistic(`kurt${of}`, powers, (routine, sums) => kurtosis(routine, sums, lost)),
    statistic(`covar${of}`, ["", "x", "y", "xy"], covariance, `COVAR_${suffix}`),
  ];
}

function correlation(_: Routine, [n, x, y, xy, xx, yy]: readonly Term[]): Term {
  const scaled = (a: Term, b: Term, ab: Term): Term => n!.mul(ab).sub(a.mul(b));
  return scaled(x!, y!, xy!).div(
    scaled(x!, x!, xx!)
      .mul(scaled(y!, y!, yy!))
      .apply("sqrt"),
  );
}

const LINE: DataType = { kind: "Tuple", nullable: false, elements: [FLOAT, FLOAT], names: ["k", "b"] };

const LINEAR_REGRESSION: AggregateFunction = {
  name: "simpleLinearRegression",
  arity: 2,
  alsoTakes: isDecimal,
  bind: (args) => {
    checkTypes("simpleLinearRegression", args, (type) => isNumber(type) || isDecimal(type));
    return {
      ...sumsOf(["", "x", "y", "xy", "xx"], args),
      type: LINE,
      finishColumns: ({ account, rows }, fields) => {
        const readers = fields.map((field) => scalarReader(account.heap, field));
        const lines = Array.from({ length: rows }, (_, row) => {
          const [n = 0, x = 0, y = 0, xy = 0, xx = 0] = readers.map((read) => Number(read(row)));
          const divisor = xx * n - x * x;
          const slope = divisor === 0 ? Number.NaN : (xy * n - x * y) / divisor;
          return [slope, (y - slope * x) / n];
        });
        return tupleColumn(
          LINE,
          [0, 1].map((part) => buildColumn(account, FLOAT, rows, (row) => lines[row]![part]!)),
        );
      },
    };
  },
};

export function statisticalAggregates(): AggregateFunction[] {
  return [
    ...moments("Pop"),
    ...moments("Samp"),
    { ...statistic("corr", ["", "x", "y", "xy", "xx", "yy"], correlation), anyCase: true },
    {
      name: "avgWeighted",
      arity: 2,
      alsoTakes: isDecimal,
      bind: (args) => {
        checkTypes("avgWeighted", args, isNumber);
        return { ...sumsOf(["xy", "y"], args), type: FLOAT, finish: (_, [xy, y]) => xy!.div(y!) };
      },
    },
    LINEAR_REGRESSION,
  ];
}
