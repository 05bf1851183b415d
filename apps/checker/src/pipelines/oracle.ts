// What a plan may give, worked out on plain arrays with none of the product's code.
import {
  ascending,
  ENDLESS_ROW,
  keepsRow,
  mapRow,
  type Origin,
  type Plan,
  type Query,
  type Rows,
  type Stage,
} from "./plan.js";

/** More than any check reads of a flood. */
const FLOOD_ROWS = 64;

interface Expected {
  readonly streams: number;
  /** Each stream's rows, where their order is promised. */
  readonly exact: readonly Rows[] | undefined;
  /** The rows are among these, each at most as often as it is here. */
  readonly pool: Rows;
  readonly min: number;
  readonly max: number;
}

function exactly(streams: readonly Rows[]): Expected {
  const pool = streams.flat();
  return { streams: streams.length, exact: streams, pool, min: pool.length, max: pool.length };
}

/** The same rows, spread over `streams` streams in any way. */
function shuffled(input: Expected, streams: number): Expected {
  return streams === 1 && input.streams === 1 ? input : { ...input, streams, exact: undefined };
}

function united(parts: readonly Expected[]): Expected {
  const sum = (key: "streams" | "min" | "max"): number => parts.reduce((total, part) => total + part[key], 0);
  const exact = parts.every((part) => part.exact) ? parts.flatMap((part) => part.exact!) : undefined;
  return { streams: sum("streams"), exact, pool: parts.flatMap(({ pool }) => pool), min: sum("min"), max: sum("max") };
}

function concatenated(input: Expected): Expected {
  return { ...input, streams: 1, exact: input.exact && [input.exact.flat()] };
}

function anyPartOf(input: Expected): Expected {
  return { ...input, exact: undefined, min: 0 };
}

function rowsOfOrigin(origin: Origin, isPartial: boolean): Expected {
  switch (origin.kind) {
    case "lists":
      return exactly(origin.streams.map((chunks) => chunks.flat()));
    case "ranges":
      return exactly([origin.chunks.flat().filter(keepsRow)]);
    case "needle":
      return exactly([new Array(origin.limit).fill(ENDLESS_ROW)]);
    case "flood":
      return shuffled(exactly([new Array(FLOOD_ROWS).fill(ENDLESS_ROW)]), origin.streams);
    case "union":
      return united(origin.parts.map((part) => expectedOf(part, isPartial)));
    case "expand":
      return concatenated(united(origin.parts.map((part) => shuffled(expectedOf(part, isPartial), 1))));
  }
}

function afterStage(input: Expected, stage: Stage): Expected {
  const { exact, pool, min, max } = input;
  switch (stage.kind) {
    case "map":
      return { ...input, exact: exact?.map((rows) => rows.map(mapRow)), pool: pool.map(mapRow) };
    case "filter": {
      if (exact) return exactly(exact.map((rows) => rows.filter(keepsRow)));
      const kept = pool.filter(keepsRow);
      return {
        ...input,
        pool: kept,
        min: Math.max(0, min - pool.length + kept.length),
        max: Math.min(max, kept.length),
      };
    }
    case "sort":
      if (exact) return exactly(exact.map((rows) => rows.toSorted(ascending)));
      return input.streams === 1 && min === pool.length ? exactly([pool.toSorted(ascending)]) : input;
    case "take":
      return anyPartOf(input);
    case "concat":
      return concatenated(input);
    case "resize":
    case "strictResize":
      return shuffled(input, stage.streams);
    case "fork":
    case "copy":
      return united(new Array(stage.streams).fill(shuffled(input, 1)));
    case "delay":
    case "squash":
      return input;
    case "limit": {
      const { offset, limit } = stage;
      if (exact?.length === 1) return exactly([exact[0]!.slice(offset, offset + limit)]);
      const kept = (rows: number): number => Math.min(limit, Math.max(0, rows - offset));
      return { ...input, exact: undefined, min: kept(min), max: kept(max) };
    }
  }
}

/** `isPartial` says that the sources may have ended early. */
function expectedOf({ origin, stages = [] }: Plan, isPartial: boolean): Expected {
  const rows = rowsOfOrigin(origin, isPartial);
  return stages.reduce(afterStage, isPartial ? anyPartOf(rows) : rows);
}

/** The most rows that can pass any one point of the plan's stages. */
export function mostRows({ origin, stages = [] }: Plan): number {
  const copies = stages.map((stage) => (stage.kind === "fork" || stage.kind === "copy" ? stage.streams : 1));
  return copies.reduce((rows, count) => rows * count, rowsOfOrigin(origin, true).pool.length);
}

/** Says what is wrong with the rows that each sink, or the caller, got. A query that failed need not have given all. */
export function faultInRows(query: Query, streams: readonly Rows[], hasSucceeded: boolean): string | undefined {
  const ofPlan = expectedOf(query, query.interruption?.kind === "cancelReading" || query.maxRowsToRead !== undefined);
  const { exact, pool, min, max } = query.sinks ? ofPlan : shuffled(ofPlan, 1);
  const got = JSON.stringify(streams);
  if (exact) {
    const wanted = JSON.stringify(hasSucceeded ? exact : exact.map((rows, i) => rows.slice(0, streams[i]!.length)));
    return got === wanted ? undefined : `Got ${got} in place of ${wanted}`;
  }
  const rows = streams.flat();
  if (rows.length > max || (hasSucceeded && rows.length < min)) return `Got ${got} in place of ${min} to ${max} rows`;
  const left = [...pool];
  for (const row of rows) {
    if (!left.includes(row)) return `Got ${got}, with more of ${row} than there is in ${JSON.stringify(pool)}`;
    left.splice(left.indexOf(row), 1);
  }
  return undefined;
}
