import { type Field, type Header, MillraceError, typeName } from "@millrace/chunk";
import { nearestName, notImplemented } from "@millrace/chunk/internal";
import type { Pipe } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";
import { DIALECTS, type Dialect } from "./dialect.js";
import { NullWriter } from "./null-writer.js";
import { TableWriter } from "./table-writer.js";
import { TEXT_HEADER } from "./text-chunk.js";
import { TextWriter } from "./text-writer.js";

/** A way to write a result: `prefix`, and then `bytesOfChunk` of each chunk from the pipe that `addTo` returns. */
export interface OutputFormat {
  /** Whether `addTo` may be given several streams, to be merged afterwards. If not, merge them first. */
  readonly isParallel: boolean;
  prefix(header: Header): Uint8Array;
  addTo(pipe: Pipe): Pipe;
}

/** A line above the rows, as what it says of each column. */
type Heading = (field: Field) => string;
const NAMES: Heading = ({ name }) => name;
const TYPES: Heading = ({ type }) => typeName(type);

const outputs = [TEXT_HEADER];
const noPrefix = (): Uint8Array => new Uint8Array(0);

function lines({ style, quote, lead }: Dialect, ...headings: Heading[]): OutputFormat {
  return {
    isParallel: true,
    prefix(header) {
      const line = (heading: Heading): string =>
        `${header.map((field, position) => lead(position, field.name) + quote(heading(field))).join("")}\n`;
      return new TextEncoder().encode(headings.map(line).join(""));
    },
    addTo: (pipe) =>
      pipe.through(({ header }) => {
        const leads = header.map(({ name }, position) => lead(position, name));
        return describe(TextWriter, { inputs: [header], outputs, options: { style, leads } });
      }),
  };
}

function table(isCompact: boolean): OutputFormat {
  return {
    isParallel: false,
    prefix: noPrefix,
    addTo: (pipe) =>
      pipe.through(({ header }) =>
        describe(TableWriter, { inputs: [header], outputs, options: { isCompact }, placement: "pinned" }),
      ),
  };
}

const NULL_FORMAT: OutputFormat = {
  isParallel: true,
  prefix: noPrefix,
  addTo: (pipe) => pipe.through(({ header }) => describe(NullWriter, { inputs: [header], outputs })),
};

type Entry = readonly [name: string, format: OutputFormat];

function withHeadings(names: readonly string[], dialect: Dialect): Entry[] {
  return names.flatMap((name) => [
    [name, lines(dialect)],
    [`${name}WithNames`, lines(dialect, NAMES)],
    [`${name}WithNamesAndTypes`, lines(dialect, NAMES, TYPES)],
  ]);
}

/** Our tables never have colour and are always one block, so ClickHouse's variants for that are the same format. */
const TABLE_VARIANTS = ["", "NoEscapes", "MonoBlock", "NoEscapesMonoBlock"];

const FORMATS: readonly Entry[] = [
  ...withHeadings(["TabSeparated", "TSV"], DIALECTS.tsv),
  ...withHeadings(["TabSeparatedRaw", "TSVRaw", "Raw"], DIALECTS.raw),
  ...withHeadings(["CSV"], DIALECTS.csv),
  ...["JSONEachRow", "JSONLines", "JSONL", "NDJSON"].map((name): Entry => [name, lines(DIALECTS.json)]),
  ...TABLE_VARIANTS.map((variant): Entry => [`PrettyCompact${variant}`, table(true)]),
  ...TABLE_VARIANTS.map((variant): Entry => [`Pretty${variant}`, table(false)]),
  ["Null", NULL_FORMAT],
];

/** The other formats that ClickHouse writes. */
const UNSUPPORTED = `
  Arrow ArrowStream Avro AvroConfluent BSONEachRow Buffers CustomSeparated CustomSeparatedWithNames
  CustomSeparatedWithNamesAndTypes GeoJSON Hash JSON JSONColumns JSONColumnsWithMetadata JSONCompact JSONCompactColumns
  JSONCompactEachRow JSONCompactEachRowWithNames JSONCompactEachRowWithNamesAndTypes JSONCompactEachRowWithProgress
  JSONCompactStrings JSONCompactStringsEachRow JSONCompactStringsEachRowWithNames
  JSONCompactStringsEachRowWithNamesAndTypes JSONCompactStringsEachRowWithProgress JSONEachRowWithProgress
  JSONObjectEachRow JSONStrings JSONStringsEachRow JSONStringsEachRowWithProgress LineAsString LineAsStringWithNames
  LineAsStringWithNamesAndTypes MD Markdown MsgPack MySQLWire Native Npy ODBCDriver2 ORC PNG Parquet PostgreSQLWire
  PrettyJSONEachRow PrettyJSONLines PrettyNDJSON PrettySpace PrettySpaceMonoBlock PrettySpaceNoEscapes
  PrettySpaceNoEscapesMonoBlock Prometheus Protobuf ProtobufList ProtobufSingle RawBLOB RowBinary RowBinaryWithNames
  RowBinaryWithNamesAndTypes SQLInsert TSKV Template Values Vertical XML`
  .trim()
  .split(/\s+/);

/** The format with ClickHouse's name or alias `name`, in any case. */
export function findOutputFormat(name: string): OutputFormat {
  const matches = (known: string): boolean => known.toLowerCase() === name.toLowerCase();
  const found = FORMATS.find(([known]) => matches(known));
  if (found) return found[1];
  const unsupported = UNSUPPORTED.find(matches);
  if (unsupported) throw notImplemented(`The output format ${unsupported}`);
  const nearest = nearestName(name, new Map(FORMATS).keys());
  const hint = nearest ? `. Did you mean ${nearest}?` : "";
  throw new MillraceError("UNKNOWN_FORMAT", `Unknown output format ${name}${hint}`);
}
