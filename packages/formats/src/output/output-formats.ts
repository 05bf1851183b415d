import { type Header, MillraceError } from "@millrace/chunk";
import { nearestName, notImplemented } from "@millrace/chunk/internal";
import type { Pipe } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";
import { ArrowWriter } from "../arrow/arrow-writer.js";
import { NativeWriter } from "../native/native-writer.js";
import { PARQUET_OUTPUT, type ParquetOutputSettings } from "../parquet/write/parquet-output.js";
import {
  CSV,
  type Dialect,
  type Heading,
  JSON_ARRAYS,
  JSON_OBJECTS,
  MARKDOWN,
  NAMES,
  type OutputSettings,
  TYPES,
  tabSeparated,
} from "./dialect.js";
import { DocumentWriter } from "./document-writer.js";
import { type Document, jsonDocument, VALUES } from "./documents.js";
import { NullWriter } from "./null-writer.js";
import { TableWriter } from "./table-writer.js";
import { TEXT_HEADER } from "./text-chunk.js";
import { TextWriter } from "./text-writer.js";
import { VerticalWriter } from "./vertical-writer.js";

/** A way to write a result: `prefix`, and then `bytesOfChunk` of each chunk from the pipe that `addTo` returns. */
export interface OutputFormat {
  /** Whether `addTo` may be given several streams, to be merged afterwards. If not, merge them first. */
  readonly isParallel: boolean;
  /** Whether its bytes are something other than text. */
  readonly isBinary?: boolean;
  /** Whether more rows may follow a finished output, without their prefix. */
  readonly canAppend?: boolean;
  prefix(header: Header, settings: OutputSettings): Uint8Array;
  addTo(pipe: Pipe, settings: OutputSettings & ParquetOutputSettings): Pipe;
}

const outputs = [TEXT_HEADER];
const noPrefix = (): Uint8Array => new Uint8Array(0);

function lines(dialect: Dialect, ...headings: Heading[]): OutputFormat {
  return {
    isParallel: true,
    canAppend: true,
    prefix: (header, settings) =>
      new TextEncoder().encode(headings.map((heading) => dialect.heading(header, heading, settings)).join("")),
    addTo: (pipe, settings) =>
      pipe.through(({ header }) =>
        describe(TextWriter, { inputs: [header], outputs, options: dialect.line(header, settings) }),
      ),
  };
}

function whole({ opening, shape }: Document): OutputFormat {
  return {
    isParallel: false,
    prefix: (header) => new TextEncoder().encode(opening(header)),
    addTo: (pipe, settings) =>
      pipe.through(({ header }) =>
        describe(DocumentWriter, { inputs: [header], outputs, options: shape(header, settings), placement: "pinned" }),
      ),
  };
}

const VERTICAL: OutputFormat = {
  isParallel: false,
  prefix: noPrefix,
  addTo: (pipe) =>
    pipe.through(({ header }) => describe(VerticalWriter, { inputs: [header], outputs, placement: "pinned" })),
};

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

function arrow(isFile: boolean): OutputFormat {
  return {
    isParallel: false,
    isBinary: true,
    prefix: noPrefix,
    addTo: (pipe) =>
      pipe.through(({ header }) =>
        describe(ArrowWriter, { inputs: [header], outputs, options: { isFile }, placement: "pinned" }),
      ),
  };
}

const NATIVE_FORMAT: OutputFormat = {
  isParallel: false,
  isBinary: true,
  prefix: noPrefix,
  addTo: (pipe) =>
    pipe.through(({ header }) => describe(NativeWriter, { inputs: [header], outputs, placement: "pinned" })),
};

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
  ...withHeadings(["TabSeparated", "TSV"], tabSeparated(false)),
  ...withHeadings(["TabSeparatedRaw", "TSVRaw", "Raw", "LineAsString"], tabSeparated(true)),
  ...withHeadings(["CSV"], CSV),
  ...withHeadings(["JSONCompactEachRow"], JSON_ARRAYS),
  ...["JSONEachRow", "JSONLines", "JSONL", "NDJSON"].map((name): Entry => [name, lines(JSON_OBJECTS)]),
  ...["Markdown", "MD"].map((name): Entry => [name, lines(MARKDOWN, NAMES)]),
  ["JSON", whole(jsonDocument(false))],
  ["JSONCompact", whole(jsonDocument(true))],
  ["Values", whole(VALUES)],
  ["Vertical", VERTICAL],
  ...TABLE_VARIANTS.map((variant): Entry => [`PrettyCompact${variant}`, table(true)]),
  ...TABLE_VARIANTS.map((variant): Entry => [`Pretty${variant}`, table(false)]),
  ["Arrow", arrow(true)],
  ["ArrowStream", arrow(false)],
  ["Native", NATIVE_FORMAT],
  ["Parquet", PARQUET_OUTPUT],
  ["Null", NULL_FORMAT],
];

/** The other formats that ClickHouse writes. */
const UNSUPPORTED = `
  Avro AvroConfluent BSONEachRow Buffers CustomSeparated CustomSeparatedWithNames
  CustomSeparatedWithNamesAndTypes GeoJSON Hash JSONColumns JSONColumnsWithMetadata JSONCompactColumns
  JSONCompactEachRowWithProgress
  JSONCompactStrings JSONCompactStringsEachRow JSONCompactStringsEachRowWithNames
  JSONCompactStringsEachRowWithNamesAndTypes JSONCompactStringsEachRowWithProgress JSONEachRowWithProgress
  JSONObjectEachRow JSONStrings JSONStringsEachRow JSONStringsEachRowWithProgress
  MsgPack MySQLWire Npy ODBCDriver2 ORC PNG PostgreSQLWire
  PrettyJSONEachRow PrettyJSONLines PrettyNDJSON PrettySpace PrettySpaceMonoBlock PrettySpaceNoEscapes
  PrettySpaceNoEscapesMonoBlock Prometheus Protobuf ProtobufList ProtobufSingle RawBLOB RowBinary RowBinaryWithNames
  RowBinaryWithNamesAndTypes SQLInsert TSKV Template XML`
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
