// Shows a file to the surveys, in pieces small enough to leave the event loop free.
import { setImmediate } from "node:timers/promises";
import type { Heap } from "@millrace/chunk/internal";
import { type Encoding, EncodingSurvey } from "../../input/encoding.js";
import type { InputFile } from "../../input/input-file.js";
import { copyText } from "../../input/text-file.js";
import { type CsvFile, MAX_ROW_BYTES } from "../csv-file.js";
import { COMPLETE, UNFINISHED_ROW } from "../layout.js";
import { RowIndex } from "../row-index.js";
import { withAccount } from "./cells.js";
import type { TypeSurvey } from "./types.js";

/** A file up to this size is inspected whole. */
export const SMALL_FILE_BYTES = 2 ** 20;
const PIECE_BYTES = 128 * 1024;
const SAMPLES = 12;
const SAMPLE_BYTES = 24 * 1024;
/** Pieces overlap by this much, so that no character is cut in both. */
const OVERLAP_BYTES = 256;
/** How many fields are tried before the event loop gets a turn. */
const FIELDS_PER_STEP = 256;

export type Table = Omit<CsvFile, "columns" | "format" | "areTypesGuessed" | "isEncodingGuessed">;

/** Even offsets, spread from after the first piece to the end. */
function sampleOffsets(start: number, end: number): number[] {
  const step = (end - start - SAMPLE_BYTES) / SAMPLES;
  return Array.from({ length: SAMPLES }, (_, i) => start + 2 * Math.ceil((step * (i + 1)) / 2));
}

/** UTF-8 or Windows-1252, or nothing if only ASCII was seen. */
export async function surveyEncoding(input: InputFile, isWhole: boolean): Promise<Encoding | undefined> {
  const survey = new EncodingSurvey();
  const add = async (from: number, to: number): Promise<void> => {
    survey.add(await input.bytes(from, to), from > 0, to < input.size);
  };
  if (isWhole) {
    for (let from = 0; from < input.size; from += PIECE_BYTES) await add(from, from + PIECE_BYTES + OVERLAP_BYTES);
  } else {
    await Promise.all([add(0, PIECE_BYTES), ...sampleOffsets(0, input.size).map((at) => add(at, at + SAMPLE_BYTES))]);
  }
  return survey.verdict;
}

/** Shows the survey the rows at the start and samples of the rest, or all of them. It stops at a malformed row. */
export async function surveyTypes(
  heap: Heap,
  input: InputFile,
  table: Table,
  survey: TypeSurvey,
  isWhole: boolean,
): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  let start = table.firstRow;
  for (let from = table.start; from < table.end && pending.length <= MAX_ROW_BYTES; ) {
    // Reading as much again as is pending keeps a long row from being scanned over and over.
    const to = from + Math.max(PIECE_BYTES, pending.length & ~1);
    const bytes = Buffer.concat([pending, await input.text(table, from, to)]);
    const seen = await showRows(heap, table, survey, { bytes, start, isFinal: to >= table.end });
    if (!seen || (!isWhole && seen.rows > 0)) break;
    pending = bytes.subarray(seen.end);
    start = Math.max(0, seen.end - bytes.length);
    from = to;
  }
  // Among rows this long, a sample could lie wholly inside one field.
  if (isWhole || pending.length > 0) return;

  const offsets = sampleOffsets(table.start, table.end).filter((at) => at > table.start + 2 * table.firstRow);
  const samples = await Promise.all(offsets.map((from) => input.text(table, from, from + SAMPLE_BYTES)));
  for (const [sample, bytes] of samples.entries()) {
    const isFinal = offsets[sample]! + SAMPLE_BYTES >= table.end;
    await showRows(heap, table, survey, { bytes, start: undefined, isFinal });
    await setImmediate();
  }
}

interface Piece {
  readonly bytes: Buffer;
  /** Where its first row starts, if that is known. */
  readonly start: number | undefined;
  readonly isFinal: boolean;
}

interface Seen {
  readonly rows: number;
  readonly end: number;
}

/** Gives nothing if the piece has a malformed row. A sample that does may have been misread, and is passed over. */
async function showRows(heap: Heap, table: Table, survey: TypeSurvey, piece: Piece): Promise<Seen | undefined> {
  const { bytes, isFinal } = piece;
  for (let first = 0; ; first += FIELDS_PER_STEP) {
    const end = Math.min(first + FIELDS_PER_STEP, table.fieldCount);
    const seen = withAccount(heap, (account) => {
      const text = { ...copyText(account, bytes), lastStart: bytes.length, isFinal };
      const index = RowIndex.create(account, text, table.dialect, table.fieldCount);
      const start = piece.start ?? startOfSample(index);
      if (start === undefined) return { rows: 0, end: 0 };
      const isSound = [COMPLETE, UNFINISHED_ROW].includes(index.build(start));
      if (!isSound && piece.start === undefined) return undefined;
      for (let field = first; field < end; field++) survey.add(account, index, field);
      return isSound ? { rows: index.rows, end: index.rowStart(index.rows) } : undefined;
    });
    if (end === table.fieldCount || seen?.rows === 0) return seen;
    await setImmediate();
  }
}

/** The end of a quoted field can pass for a row or two, so the first few after a guess are left out. */
function startOfSample(index: RowIndex): number | undefined {
  return index.guessStart() === undefined ? undefined : index.rowStart(index.rows);
}
