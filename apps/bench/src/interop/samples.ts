/** Some values of one type, with its extremes among them. */
export interface Sample {
  readonly type: string;
  /** As literals of the Values format. */
  readonly values: readonly string[];
  /** The same values in DuckDB's SQL, in the type that it should find. */
  readonly inDuckDB: readonly string[];
}

/** The values are repeated so often that Parquet also stores them in a dictionary. */
const REPEATS = 20;

/** Values that both dialects spell alike. */
function alike(type: string, duckType: string, ...values: string[]): Sample {
  return { type, values, inDuckDB: values.map((value) => `(${value})::${duckType}`) };
}

/** DuckDB would take a time without an offset for a local one. */
function instants(type: string, ...values: string[]): Sample {
  return { type, values, inDuckDB: values.map((value) => `(${value} || '+00')::TIMESTAMPTZ`) };
}

function differing(type: string, ...pairs: (readonly [value: string, inDuckDB: string])[]): Sample {
  return { type, values: pairs.map(([value]) => value), inDuckDB: pairs.map(([, value]) => value) };
}

function nullable({ type, values, inDuckDB }: Sample): Sample {
  return { type: `Nullable(${type})`, values: ["NULL", ...values], inDuckDB: ["NULL", ...inDuckDB] };
}

const INTEGERS = [8n, 16n, 32n, 64n].flatMap((bits) => [
  alike(`Int${bits}`, "HUGEINT", `${-(2n ** (bits - 1n))}`, "0", `${2n ** (bits - 1n) - 1n}`),
  alike(`UInt${bits}`, "HUGEINT", "0", `${2n ** bits - 1n}`),
]);

const FLAT: readonly Sample[] = [
  ...INTEGERS,
  alike("Float32", "FLOAT", "0.1", "-3e38", "'inf'", "'nan'"),
  alike("Float64", "DOUBLE", "0.1", "5e-324", "'-inf'", "'nan'"),
  alike("Bool", "BOOLEAN", "true", "false"),
  alike("Decimal(9, 2)", "DECIMAL(9, 2)", "-9999999.99", "0.01"),
  alike("Decimal(18, 4)", "DECIMAL(18, 4)", "99999999999999.9999", "-1"),
  alike("Decimal(38, 10)", "DECIMAL(38, 10)", "-9999999999999999999999999999.9999999999", "1.5"),
  alike("String", "VARCHAR", "''", "'naïve 天气'", "'a string too long for a view'"),
  alike("FixedString(3)", "BLOB", "'abc'", "'xyz'"),
  alike("UUID", "UUID", "'00112233-4455-6677-8899-aabbccddeeff'", "'ffffffff-0000-0000-0000-000000000001'"),
  differing("IPv4", ["'1.2.3.4'", "16909060"], ["'255.255.255.255'", "4294967295"]),
  alike("Enum8('a' = -1, 'b' = 5)", "VARCHAR", "'a'", "'b'"),
  alike("Enum16('a' = -1, 'b' = 500)", "VARCHAR", "'b'", "'a'"),
  alike("Date", "DATE", "'1970-01-01'", "'2149-06-06'"),
  alike("Date32", "DATE", "'1900-01-01'", "'2299-12-31'"),
  instants("DateTime('UTC')", "'1970-01-01 00:00:00'", "'2106-02-07 06:28:15'"),
  instants("DateTime64(2, 'UTC')", "'1900-01-01 00:00:00.01'", "'2299-12-31 23:59:59.99'"),
  instants("DateTime64(6, 'UTC')", "'1969-12-31 23:59:59.999999'", "'2024-02-29 12:00:00.000001'"),
  instants("DateTime64(9, 'UTC')", "'2262-01-01 00:00:00.123456'"),
];

export const SAMPLES: readonly Sample[] = [
  ...FLAT,
  ...FLAT.map(nullable),
  alike("LowCardinality(String)", "VARCHAR", "'a'", "''"),
  alike("LowCardinality(Nullable(String))", "VARCHAR", "'a'", "NULL"),
  alike("Array(Nullable(Int32))", "INTEGER[]", "[]", "[1, NULL, -3]"),
  alike("Array(Array(String))", "VARCHAR[][]", "[[], ['a', '']]", "[]"),
  differing("Tuple(a UInt8, b Nullable(String))", ["(1, 'x')", "{a: 1, b: 'x'}"], ["(2, NULL)", "{a: 2, b: NULL}"]),
  differing("Map(String, Array(UInt8))", ["{'k': [1], 'l': []}", "MAP {'k': [1], 'l': []}"], ["{}", "MAP {}"]),
  differing("Array(Tuple(d Date, m Map(Int8, Bool)))", [
    "[('2024-01-31', {1: true})]",
    "[{d: DATE '2024-01-31', m: MAP {1: true}}]",
  ]),
];

/** The sample as rows of the Values format, with each one's number. */
export function rowsOf({ values }: Sample): string {
  return Array.from({ length: REPEATS * values.length }, (_, n) => `(${n}, ${values[n % values.length]})`).join();
}
