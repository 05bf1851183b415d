// Random types of every kind, and JavaScript values that fit them.
import { type DataType, type Header, parseType } from "@millrace/chunk";
import { formatDecimal, integerRange, isFloat, isInteger, isTemporal, withNullable } from "@millrace/chunk/internal";
import fc from "fast-check";

const FLAT_TYPES = [
  ...[8, 16, 32, 64].flatMap((bits) => [`Int${bits}`, `UInt${bits}`]),
  ...["Float32", "Float64", "Bool", "String", "Date", "Date32", "DateTime", "DateTime('UTC')"],
  ...[0, 2, 3, 4, 6, 9].map((scale) => `DateTime64(${scale})`),
  ...["Decimal(9, 2)", "Decimal(18, 0)", "Decimal(38, 10)", "Nullable(Nothing)"],
].map(parseType);

export function anyType(depth = 2): fc.Arbitrary<DataType> {
  const flat = fc
    .tuple(fc.constantFrom(...FLAT_TYPES), fc.boolean())
    .map(([type, nullable]) => withNullable(type, type.nullable || nullable));
  if (depth === 0) return flat;
  const inner = anyType(depth - 1);
  const keys = fc.constantFrom(parseType("String"), parseType("Int32"));
  return fc.oneof(
    { arbitrary: flat, weight: 4 },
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

export function anyValue(type: DataType): fc.Arbitrary<unknown> {
  if (type.kind === "Nothing") return fc.constant(null);
  if (type.nullable) return fc.option(anyValue(withNullable(type, false)));
  if (type.kind === "Array") return fc.array(anyValue(type.element), { maxLength: 4 });
  if (type.kind === "Map")
    return fc
      .array(fc.tuple(anyValue(type.key), anyValue(type.value)), { maxLength: 3 })
      .map((pairs) => new Map(pairs));
  if (type.kind === "Tuple") return fc.tuple(...type.elements.map(anyValue));
  if (type.kind === "String")
    return fc.oneof(fc.string({ maxLength: 200, size: "max" }), fc.string({ unit: "binary" }));
  if (type.kind === "Bool") return fc.boolean();
  if (isFloat(type)) return type.kind === "Float32" ? fc.float() : fc.double();
  if (isTemporal(type)) {
    const min = new Date(type.kind === "Date" || type.kind === "DateTime" ? 0 : "1900-01-01");
    return fc.date({ min, max: new Date("2100-01-01"), noInvalidDate: true });
  }
  const [min, max] = integerRange(type);
  return fc
    .bigInt({ min, max })
    .map((whole) => (isInteger(type) || !("scale" in type) ? whole : formatDecimal(whole, type.scale)));
}

/** A header, and some batches of row objects. */
export const anyTable: fc.Arbitrary<{ header: Header; batches: object[][] }> = fc
  .array(anyType(), { minLength: 1, maxLength: 4 })
  .chain((types) => {
    const header = types.map((type, i) => ({ name: `c${i}`, type }));
    const row = fc.record(Object.fromEntries(header.map(({ name, type }) => [name, anyValue(type)])));
    return fc
      .array(fc.array(row, { maxLength: 20, size: "max" }), { maxLength: 3 })
      .map((batches) => ({ header, batches }));
  });
