// Opens a Parquet file, and plans each scan of it.
import type { Field, Header } from "@millrace/chunk";
import { MAX_CHUNK_ROWS, sameType } from "@millrace/chunk/internal";
import { column, type Expr } from "@millrace/functions";
import { Pipe } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";
import { conformColumn } from "../input/conform.js";
import { quoted } from "../input/file-errors.js";
import { InputFile } from "../input/input-file.js";
import type { InputFormat, ScanRequest } from "../input/input-format.js";
import { type Footer, MAGIC, type RowGroup, readFooter } from "./footer.js";
import type { Reading } from "./group-reader.js";
import { check, located } from "./limits.js";
import { type ParquetFile, ParquetSource, type Slice } from "./parquet-source.js";
import { conjunctsOf } from "./prefilter.js";
import { boundsTestOf } from "./pruning.js";
import { readRemoteFooter } from "./remote.js";
import { leavesOf, type Shape } from "./schema.js";

/** A chunk's columns stay in a core's own cache. */
const CHUNK_ROWS = 32 * 1024;
/** Each slice of a row group decodes the dictionaries and one page again, so they are not small. */
const MIN_SLICE_ROWS = 256 * 1024;
const MAX_SLICES_A_GROUP = 256;

/** A column of the table, and the file's column of that name if it has one. */
interface Match extends Field {
  readonly shape: Shape | undefined;
}

export const parquetFormat: InputFormat = {
  names: ["Parquet"],
  extensions: [".parquet", ".parq", ".pq"],
  // The first page's header starts with this byte, and so does the footer of a file with no pages.
  recognises: (head) => head.toString("latin1", 0, MAGIC.length + 1) === `${MAGIC}\x15`,
  async open(path, { structure, plainCopy, remote, signal }) {
    const file = await InputFile.open(path, { plainCopy, signal });
    try {
      const footer = await (remote ? readRemoteFooter(file, remote, signal) : readFooter(file));
      const matches = matchColumns(footer, structure);
      const maxRows = footer.rowGroups.reduce((sum, { rows }) => sum + rows, 0);
      check(Number.isSafeInteger(maxRows), "the file has too many rows");
      return {
        header: headerOf(matches),
        maxRows,
        read: (request) => scan({ path, plainCopy, remote }, footer, matches, request),
      };
    } catch (error) {
      throw located(error, `Cannot read ${quoted(path)}`);
    } finally {
      await file.close();
    }
  },
};

function headerOf(matches: readonly Match[]): Header {
  return matches.map(({ name, type }) => ({ name, type }));
}

function matchColumns({ columns }: Footer, structure: Header | undefined): Match[] {
  if (!structure) return columns.map(({ name, shape }) => ({ name, type: shape.type, shape }));
  return structure.map((field) => ({ ...field, shape: columns.find(({ name }) => name === field.name)?.shape }));
}

function scan(file: ParquetFile, footer: Footer, matches: readonly Match[], request: ScanRequest): Pipe {
  const { maxBlockRows, isSequenced, limit, firstStream = 0 } = request;
  const wanted = request.columns.map((position) => matches[position]!);
  const reading = readingOf(wanted, request.filter);
  const leaves = reading.shapes.flatMap(leavesOf);
  // Each thread gets a copy of the options, so they name only the chunks that it reads.
  const rowGroups = footer.rowGroups.map(({ rows, chunks }) => ({
    rows,
    chunks: Object.fromEntries(leaves.map(({ index }) => [index, chunks[index]!])),
  }));
  // Only decoding a list's pages shows where its rows start, and each slice of a remote group would fetch all of it.
  const canSplit = !file.remote && leaves.every(({ depth }) => depth === 0);
  const slices = rowGroups.flatMap((group, index) => slicesOf(group, index, canSplit));
  const chunkRows = Math.min(maxBlockRows, leaves.length === 0 ? MAX_CHUNK_ROWS : CHUNK_ROWS);
  const wantsFewRows = limit !== undefined && limit <= maxBlockRows;
  const streams = wantsFewRows ? 1 : Math.max(1, Math.min(request.streams, slices.length));
  const options = { ...reading, file, rowGroups, slices, chunkRows, isSequenced };
  const [outputs, shared] = [[headerOf(wanted)], { bytes: ParquetSource.SHARED_BYTES }];
  return Pipe.from(
    ({ index }) =>
      describe(ParquetSource, { outputs, shared, options, placement: "pinned", affinity: firstStream + index }),
    streams,
  );
}

function readingOf(wanted: readonly Match[], filter: Expr | undefined): Reading {
  const shapes = wanted.flatMap(({ shape }) => shape ?? []);
  const outputs = wanted.map(({ shape, ...field }) =>
    conformColumn(field, shape && column(shapes.indexOf(shape), shape.type)),
  );
  // The filter is about the table's columns, so it applies to the file's only where they are the same.
  const isVerbatim = wanted.every(({ shape, type }) => shape && sameType(shape.type, type));
  const conjuncts = filter && isVerbatim ? conjunctsOf(filter) : [];
  const leaves = shapes.map((shape) => (shape.kind === "leaf" ? shape : undefined));
  return { shapes, outputs, conjuncts, boundsTests: conjuncts.flatMap((it) => boundsTestOf(it, leaves) ?? []) };
}

function slicesOf({ rows }: RowGroup, group: number, canSplit: boolean): Slice[] {
  const length = canSplit ? Math.max(1, Math.min(Math.floor(rows / MIN_SLICE_ROWS), MAX_SLICES_A_GROUP)) : 1;
  const size = Math.ceil(rows / length);
  return Array.from({ length }, (_, i) => ({ group, start: i * size, end: Math.min(rows, (i + 1) * size) }));
}
