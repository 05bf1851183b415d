// Random types of every kind, and stored values that fit them.
import { type DataType, type Header, parseType } from "@millrace/chunk";
import { childTypes, type Datum, integerRange, isEnum, widthOf, withNullable } from "@millrace/chunk/internal";
import fc from "fast-check";

export const FLAT_TYPES: readonly DataType[] = [
  ...[8, 16, 32, 64].flatMap((bits) => [`Int${bits}`, `UInt${bits}`]),
  ...["Float32", "Float64", "Bool", "String", "Date", "Date32", "DateTime", "DateTime('UTC')", "DateTime64(5, 'UTC')"],
  ...[0, 2, 3, 6, 7, 9].map((scale) => `DateTime64(${scale})`),
  ...["Decimal(4, 2)", "Decimal(18, 0)", "Decimal(38, 10)", "Nullable(Nothing)"],
  ...["FixedString(3)", "FixedString(16)", "UUID", "IPv4", "LowCardinality(String)", "LowCardinality(UInt16)"],
  ...["Enum8('a' = -128, 'it\\'s, é' = 1)", "Enum16('' = 0, '1' = 300)"],
].map(parseType);

const DAYS = { min: -25_567, max: 120_529 };
/** From 1900 to 2262, where nanoseconds end. */
const SECONDS = { min: -2_208_988_800n, max: 9_223_372_035n };

function anyType(depth: number): fc.Arbitrary<DataType> {
  const flat = fc
    .tuple(fc.constantFrom(...FLAT_TYPES), fc.boolean())
    .map(([type, nullable]) => withNullable(type, type.nullable || nullable));
  if (depth === 0) return flat;
  const inner = anyType(depth - 1);
  const keys = fc.constantFrom(...FLAT_TYPES.filter(({ nullable }) => !nullable));
  return fc.oneof(
    { arbitrary: flat, weight: 3 },
    inner.map((element): DataType => ({ kind: "Array", nullable: false, element })),
    fc.tuple(keys, inner).map(([key, value]): DataType => ({ kind: "Map", nullable: false, key, value })),
    fc.tuple(inner, inner, fc.boolean()).map(
      ([a, b, isNamed]): DataType => ({
        kind: "Tuple",
        nullable: false,
        elements: [a, b],
        ...(isNamed && { names: ["a", "b, c"] }),
      }),
    ),
  );
}

/** Any bytes, with many of those that formats must escape. */
function anyBytes(minLength: number, maxLength: number): fc.Arbitrary<string> {
  const unit = fc.oneof(
    fc.nat(0xff).map((byte) => String.fromCharCode(byte)),
    fc.constantFrom(..." \t\r\n\\\"',N()[]{}:"),
  );
  return fc.string({ unit, minLength, maxLength, size: "max" });
}

function anyDatum(type: DataType): fc.Arbitrary<Datum> {
  if (type.kind === "Nothing") return fc.constant(null);
  if (type.nullable) return fc.option(anyDatum(withNullable(type, false)), { freq: 3 });
  if (isEnum(type)) return fc.constantFrom(...type.entries.map(([, value]) => value));
  switch (type.kind) {
    case "Array":
    case "Map":
      return fc.array(anyDatum(childTypes(type)[0]!), { maxLength: 3 });
    case "Tuple":
      return fc.tuple(...type.elements.map(anyDatum));
    case "String":
      return fc.oneof(anyBytes(0, 2), anyBytes(0, 40), fc.constantFrom("\\N", "NULL"));
    case "FixedString":
      return anyBytes(type.length, type.length);
    case "Bool":
      return fc.nat(1);
    case "Float32":
      return fc.float();
    case "Float64":
      return fc.double();
    case "Date32":
      return fc.integer(DAYS);
    case "DateTime64":
      return fc.bigInt({ min: SECONDS.min * 10n ** BigInt(type.scale), max: SECONDS.max * 10n ** BigInt(type.scale) });
    default: {
      const [min, max] = integerRange(type);
      return fc.bigInt({ min, max }).map((value) => (widthOf(type) < 8 ? Number(value) : value));
    }
  }
}

export interface RandomTable {
  readonly header: Header;
  /** Each is some rows. Values come in runs, so that some columns are worth a dictionary and some are not. */
  readonly chunks: readonly (readonly (readonly Datum[])[])[];
}

export function tableOf(types: readonly DataType[]): fc.Arbitrary<RandomTable> {
  const header = types.map((type, i) => ({ name: `c${i}`, type }));
  const run = fc.tuple(fc.tuple(...types.map(anyDatum)), fc.constantFrom(1, 1, 2, 19));
  const chunk = fc
    .array(run, { maxLength: 6 })
    .map((runs) => runs.flatMap(([row, count]) => Array.from({ length: count }, () => row)));
  return fc.array(chunk, { maxLength: 3 }).map((chunks) => ({ header, chunks }));
}

export const anyTable: fc.Arbitrary<RandomTable> = fc.array(anyType(3), { minLength: 1, maxLength: 4 }).chain(tableOf);
