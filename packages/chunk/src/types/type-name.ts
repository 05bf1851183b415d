import { MillraceError, notImplemented } from "../errors.js";
import { type DataType, isTypeKind, type PlainKind } from "./data-type.js";

const MAX_SCALE = 9;
const DEFAULT_SCALE = 3;

/** Names from other dialects, and those of our own that ClickHouse takes in any case. */
const ALIASES: ReadonlyMap<string, PlainKind | "DateTime" | "DateTime64"> = new Map([
  ["tinyint", "Int8"],
  ["smallint", "Int16"],
  ["int", "Int32"],
  ["integer", "Int32"],
  ["bigint", "Int64"],
  ["float", "Float32"],
  ["real", "Float32"],
  ["double", "Float64"],
  ["double precision", "Float64"],
  ["bool", "Bool"],
  ["boolean", "Bool"],
  ["char", "String"],
  ["varchar", "String"],
  ["text", "String"],
  ["blob", "String"],
  ["date", "Date"],
  ["date32", "Date32"],
  ["datetime", "DateTime"],
  ["datetime64", "DateTime64"],
  ["timestamp", "DateTime"],
]);

const UNSUPPORTED =
  /^(U?Int(128|256)|BFloat16|Decimal\d*|numeric|FixedString|UUID|IPv[46]|Enum\d*|LowCardinality|Array|Tuple|Map|Nested|JSON|Variant|Dynamic|Time(64)?|Interval\w+|(Simple)?AggregateFunction)$/i;

/** The type as ClickHouse spells it, such as `Nullable(DateTime64(3, 'UTC'))`. */
export function typeName(type: DataType): string {
  const parameters: string[] = [];
  if (type.kind === "DateTime64") parameters.push(String(type.scale));
  if ("timeZone" in type && type.timeZone !== undefined) parameters.push(`'${type.timeZone}'`);
  const name = parameters.length > 0 ? `${type.kind}(${parameters.join(", ")})` : type.kind;
  return type.nullable ? `Nullable(${name})` : name;
}

export function sameType(a: DataType, b: DataType): boolean {
  return typeName(a) === typeName(b);
}

/** Reads a type as ClickHouse spells it. */
export function parseType(text: string): DataType {
  const [, name = "", inner] = /^([A-Za-z][\w ]*?) ?(?:\((.*)\))?$/s.exec(text.trim().replace(/\s+/g, " ")) ?? [];
  if (name === "Nullable" && inner !== undefined) {
    if (/^ ?Nullable\b/.test(inner)) throw new MillraceError("ILLEGAL_TYPE_OF_ARGUMENT", `${text} is Nullable twice`);
    return { ...parseType(inner), nullable: true };
  }
  const kind = isTypeKind(name) ? name : ALIASES.get(name.toLowerCase());
  if (kind === undefined) {
    throw UNSUPPORTED.test(name) ? notImplemented(`The type ${name}`) : unknownType(text);
  }
  const parameters = inner?.trim() ? inner.split(",").map((parameter) => parameter.trim()) : [];
  if (kind === "DateTime" || kind === "DateTime64") return timeType(text, kind, parameters);
  // A length, as in VARCHAR(255), means nothing here or in ClickHouse.
  if (parameters.length > (kind === "String" ? 1 : 0)) throw unknownType(text);
  return { kind, nullable: false };
}

function timeType(text: string, kind: "DateTime" | "DateTime64", parameters: string[]): DataType {
  const given = /^\d+$/.test(parameters[0] ?? "") ? Number(parameters.shift()) : undefined;
  if (given !== undefined && given > MAX_SCALE) {
    throw new MillraceError("ARGUMENT_OUT_OF_BOUND", `The scale of ${text} must be from 0 to ${MAX_SCALE}`);
  }
  const timeZone = /^'(.*)'$/.exec(parameters[0] ?? "")?.[1];
  if (parameters.length > (timeZone === undefined ? 0 : 1)) throw unknownType(text);
  const zone = timeZone === undefined ? {} : { timeZone: checkTimeZone(timeZone) };
  if (kind === "DateTime" && !given) return { kind, nullable: false, ...zone };
  return { kind: "DateTime64", nullable: false, scale: given ?? DEFAULT_SCALE, ...zone };
}

/** Times are in UTC. Any other zone is refused, as unknown or as unsupported. */
export function checkTimeZone(timeZone: string): string {
  if (timeZone === "UTC" || timeZone === "Etc/UTC") return timeZone;
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw new MillraceError("BAD_ARGUMENTS", `Unknown time zone ${JSON.stringify(timeZone)}`);
  }
  throw notImplemented(`The time zone ${timeZone}`);
}

function unknownType(text: string): MillraceError {
  return new MillraceError("UNKNOWN_TYPE", `Unknown data type ${JSON.stringify(text)}`);
}
