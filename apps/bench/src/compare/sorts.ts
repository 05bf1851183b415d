// A sort is a set of types and values that the same functions take. The engines work out the exact types.
import type { Random } from "./random.js";

export const ELEMENTS = ["int", "int", "string", "string", "float", "decimal", "day"] as const;
export type Element = (typeof ELEMENTS)[number];

/** Each of these stands for any one of several sorts. */
const UNIONS = {
  integer: ["int", "int", "uint", "small"],
  real: ["int", "uint", "small", "float", "float"],
  number: ["int", "uint", "small", "float", "decimal"],
  calendar: ["date", "time"],
  scalar: [
    "bool",
    "small",
    "int",
    "uint",
    "float",
    "decimal",
    "string",
    "bytes",
    "day",
    "moment",
    "enum",
    "uuid",
    "ip",
  ],
  array: ["[int]", "[string]", "[float]", "[decimal]", "[day]"],
  /** Values that are the same whenever they sort alike, as 0 and -0 are not. */
  key: [
    "bool",
    "small",
    "small",
    "small",
    "int",
    "uint",
    "finite",
    "decimal",
    "string",
    "string",
    "day",
    "moment",
    "enum",
    "uuid",
    "ip",
    "fixed",
  ],
  nestedKey: ["key", "key", "key", "key", "key", "key", "[int]", "[string]", "pair"],
  any: ["scalar", "scalar", "scalar", "number", "string", "calendar", "bool", "array", "array", "map", "pair", "fixed"],
} as const;

export type PlainSort = keyof typeof DOMAINS;
export type Sort = PlainSort | keyof typeof UNIONS;

/** A value of the sort on the left is also one of the sort on the right. */
const WIDER: Partial<Record<PlainSort, PlainSort>> = {
  small: "int",
  finite: "float",
  string: "bytes",
  json: "string",
  url: "string",
  numeral: "string",
  date: "day",
  time: "moment",
};

interface Domain {
  readonly types: readonly string[];
  /** A literal that INSERT reads as a value of the type. */
  value(random: Random, type: string): string;
  /** Whether an expression needs a cast to give that literal its type. */
  readonly needsCast?: boolean;
}

const words = (text: string): string[] => text.split(" ");
const quoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'`;
const texts = (types: string[], values: readonly string[]): Domain => ({
  types,
  value: (random) => quoted(random.pick(values)),
});

function integer(random: Random, type: string): string {
  const [bits, isSigned] = [BigInt(type.replace(/\D/g, "")), type.startsWith("Int")];
  const most = 2n ** (isSigned ? bits - 1n : bits) - 1n;
  if (random.chance(55)) return String(random.between(isSigned ? -4 : 0, 9));
  const edges = [most, most - 1n, most / 2n + 1n, most / BigInt(random.between(2, 999)), 100n];
  return String(isSigned && random.chance(40) ? -random.pick([...edges, most + 1n]) : random.pick(edges));
}

function decimal(random: Random, type: string): string {
  const [precision = 0, scale = 0] = type.match(/\d+/g)!.map(Number);
  const digits = (count: number): string => random.several(count, count, () => random.below(10)).join("");
  const whole = random.chance(85) ? random.below(4) : `1${digits(random.below(Math.min(precision - scale - 2, 12)))}`;
  const fraction = random.pick(["", "5", "25", digits(scale)]).slice(0, scale);
  return `'${random.chance(30) ? "-" : ""}${whole}${fraction && `.${fraction}`}'`;
}

function date(random: Random): string {
  if (random.chance(50)) return random.pick(words("2024-02-29 2023-12-31 2024-01-01 2021-01-03 2024-03-31 2024-11-03"));
  return new Date(Date.UTC(1995, 0, random.below(14_000))).toISOString().slice(0, 10);
}

function time(random: Random, type: string): string {
  const clock = random.pick([
    "00:00:00",
    "23:59:59",
    "12:30:00",
    new Date(random.below(864e5)).toISOString().slice(11, 19),
  ]);
  return `${date(random)} ${clock}${type.includes("64") ? random.pick(["", ".5", ".999", ".001"]) : ""}`;
}

const EDGES: Readonly<Record<string, readonly string[]>> = {
  Date: words("1970-01-01 1970-01-02 2149-06-06"),
  Date32: words("1900-01-01 1969-12-31 1970-01-01 2299-12-30"),
  DateTime: ["1970-01-01 00:00:00", "2038-01-19 03:14:08", "2106-02-07 06:28:15"],
  "DateTime64(3)": ["1900-01-01 00:00:00", "1969-12-31 23:59:59.999", "1970-01-01 00:00:00", "2261-12-31 23:59:59.999"],
};

function withEdges(types: string[], usual: (random: Random, type: string) => string): Domain {
  const value = (random: Random, type: string): string =>
    quoted(random.chance(30) ? random.pick(EDGES[type]!) : usual(random, type));
  return { types, value, needsCast: true };
}

function arrayOf(element: Domain, types: string[]): Domain {
  return {
    types: types.map((type) => `Array(${type})`),
    value: (random, type) =>
      `[${random.several(0, random.pick([2, 4, 9]), () => valueIn(random, element, type.slice("Array(".length, -1))).join(", ")}]`,
    needsCast: true,
  };
}

const STRINGS = [
  ...["", "", "a", "a", "b", "ab", "A", "abc", " a b ", "a,b,,c", "Hello, World", "twelve bytes", "thirteen byte"],
  ...[
    "thirteen bytes and more",
    "it's 100%_\\",
    "line\nbreak\ttab",
    "é",
    "Straße",
    "Привет, мир",
    "日本語のテキスト",
    "a😀b",
  ],
  ...["x1 y22 z333", "ab".repeat(35), `${"long é ".repeat(40)}end`],
];
const JSON_TEXTS = [
  ...[
    '{"a":1,"b":"x","c":[1,2,3]}',
    '{"a":-2.5,"b":null,"c":{"a":true}}',
    '{"b":"é\\n\\u00e9","a":"12"}',
    "[1,[2],{}]",
  ],
  ...['{ "a" : 9223372036854775807, "c" : ["p", null] }', "{}", "", "3", '"a"', '{"a":', '{"a":300,"a":2}'],
];
const URLS = [
  ...["https://www.example.com/a/b.html?x=1&y=%20z#top", "http://user@sub.example.org:8080/", "example.com/p?x", ""],
  ...["//cdn.example.net?y=2", "/path/only#f", "ftp://example.co.uk", "https://example.com/é?x=a+b&x=2"],
];
const NUMERALS = [...words("0 1 -1 42 +7 007 255 1.5 -0.25 1e3 abc 12x 2024-02-29"), "", " 1", "2024-02-29 12:30:00"];
const FLOATS = words("0. -0. 1. -1. 0.5 1.5 2.5 -2.5 0.1 3. 123.456 1e-7 16777217. 1e15 -1e30 nan inf -inf");

const int: Domain = { types: words("Int8 Int16 Int32 Int32 Int64 Int64 UInt8 UInt16 UInt32"), value: integer };
const float: Domain = { types: words("Float64 Float64 Float32"), value: (random) => random.pick(FLOATS) };
const string = texts(["String"], STRINGS);
const day = withEdges(words("Date Date32"), date);
const decimals: Domain = {
  types: ["Decimal(9, 2)", "Decimal(12, 2)", "Decimal(18, 4)", "Decimal(7, 0)", "Decimal(38, 6)"],
  value: decimal,
  needsCast: true,
};

export const DOMAINS = {
  bool: {
    types: words("Bool UInt8"),
    value: (random, type) => random.pick(words(type === "Bool" ? "true false" : "0 1")),
  },
  /** Fit for lengths, offsets and keys that repeat. */
  small: { types: int.types, value: (random, type) => String(random.between(type.startsWith("U") ? 0 : -2, 5)) },
  int,
  /** Apart from the others, with most of which it has no common type. */
  uint: { types: ["UInt64"], value: integer, needsCast: true },
  float,
  finite: { types: float.types, value: (random) => random.pick(words("0. 1. -1. 0.5 2. 2.25 -7.75 1024.")) },
  decimal: decimals,
  /** Valid UTF-8. */
  string,
  bytes: { types: ["String"], value: (random) => random.pick(["'\\xff\\xfe'", "'a\\0b'", "'\\xc3'", "'a'", "''"]) },
  json: texts(["String"], JSON_TEXTS),
  url: texts(["String"], URLS),
  numeral: texts(["String"], NUMERALS),
  fixed: { ...texts(["FixedString(3)"], words("abc abd ABC éa 123")), needsCast: true },
  /** Far enough from the ends of its type for calendar arithmetic, where a `day` may be at them. */
  date: { types: words("Date Date Date32"), value: (random) => quoted(date(random)), needsCast: true },
  day,
  /** As `date` is to `day`, this is to `moment`. */
  time: {
    types: ["DateTime", "DateTime", "DateTime64(3)", "DateTime64(6)"],
    value: (random, type) => quoted(time(random, type)),
    needsCast: true,
  },
  moment: withEdges(["DateTime", "DateTime64(3)"], time),
  enum: { ...texts(["Enum8('b' = 0, 'a' = 1, 'abc' = 100)"], words("a b abc")), needsCast: true },
  uuid: {
    ...texts(
      ["UUID"],
      [
        "00000000-0000-0000-0000-000000000000",
        "ffffffff-0000-4000-8000-000000000001",
        "0123abcd-89ab-4def-f123-456789abcdef",
      ],
    ),
    needsCast: true,
  },
  ip: { ...texts(["IPv4"], words("0.0.0.0 10.0.0.1 192.168.1.20 255.255.255.255")), needsCast: true },
  "[int]": arrayOf(int, words("Int32 Int64 UInt8 Int8 Nullable(Int16)")),
  "[float]": arrayOf(float, words("Float64 Float32")),
  "[string]": arrayOf(string, words("String String Nullable(String)")),
  "[decimal]": arrayOf({ ...decimals, value: (random) => String(random.between(-9, 20) / 4) }, ["Decimal(9, 2)"]),
  "[day]": arrayOf(day, ["Date"]),
  map: {
    types: ["Map(String, Int32)"],
    value: (random) =>
      `map(${random
        .shuffled(words("'a' 'b' '' 'é'"))
        .slice(random.below(5))
        .map((key) => `${key}, ${integer(random, "Int32")}`)
        .join(", ")})`,
    needsCast: true,
  },
  pair: {
    types: ["Tuple(Int16, String)"],
    value: (random) => `(${random.below(3)}, ${string.value(random, "String")})`,
    needsCast: true,
  },
} satisfies Record<string, Domain>;

export function isSort(name: string): name is Sort {
  return name in DOMAINS || name in UNIONS;
}

function isPlain(sort: Sort): sort is PlainSort {
  return sort in DOMAINS;
}

export function choosePlain(random: Random, sort: Sort): PlainSort {
  return isPlain(sort) ? sort : choosePlain(random, random.pick<Sort>(UNIONS[sort]));
}

export function fits(sort: PlainSort, wanted: PlainSort): boolean {
  const wider = WIDER[sort];
  return sort === wanted || (wider !== undefined && fits(wider, wanted));
}

/** The sort that also holds its types' defaults, which outer joins and subtotals bring in. */
export function withDefaults(sort: PlainSort): PlainSort {
  return sort === "date" || sort === "time" ? WIDER[sort]! : sort;
}

export function isNested(sort: PlainSort): boolean {
  return sort.startsWith("[") || sort === "map" || sort === "pair";
}

/** The type may be Nullable or LowCardinality. */
export function valueIn(random: Random, domain: Domain, type: string): string {
  const wrapped = /^(Nullable|LowCardinality)\((.*)\)$/.exec(type);
  if (!wrapped) return domain.value(random, type);
  return wrapped[1] === "Nullable" && random.chance(25) ? "NULL" : valueIn(random, domain, wrapped[2]!);
}

export function literal(random: Random, sort: PlainSort): string {
  const domain: Domain = DOMAINS[sort];
  const type = random.pick(domain.types);
  const value = domain.value(random, type);
  if (domain.needsCast || (sort === "int" && value.length > 9)) return `CAST(${value} AS ${type})`;
  return value.startsWith("-") ? `(${value})` : value;
}

export function isAmong(sort: PlainSort, union: Sort): boolean {
  return isPlain(union) ? sort === union : UNIONS[union].some((member) => isAmong(sort, member));
}
