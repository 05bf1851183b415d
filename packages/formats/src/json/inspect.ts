// The one place that decides how a JSON file is taken.
import { MillraceError } from "@millrace/chunk";
import { type Account, type Heap, notImplemented } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { csvModule } from "../generated/csv.js";
import { faultError } from "../input/fault.js";
import { quoted } from "../input/file-errors.js";
import { refuseOtherMagic } from "../input/format.js";
import { InputFile } from "../input/input-file.js";
import type { OpenOptions } from "../input/input-format.js";
import { COMPLETE, ROW_TOO_LONG, UNFINISHED_ROW } from "../input/outcomes.js";
import { type IndexedText, MAX_ROW_BYTES } from "../input/range-reader.js";
import {
  findText,
  PIECE_BYTES,
  SAMPLE_BYTES,
  SMALL_FILE_BYTES,
  sampleOffsets,
  withAccount,
} from "../input/sampling.js";
import { checkSettings } from "../input/settings.js";
import { copyText, type TextFile } from "../input/text-file.js";
import { structureFault } from "./faults.js";
import { declaredReading, type JsonColumn, type JsonFile, type JsonText } from "./json-file.js";
import { MAX_KEYS, Survey } from "./survey.js";
import { Tape } from "./tape.js";

const CLICKHOUSE_DOCUMENT = /^\s*\{\s*"meta"\s*:\s*\[\s*\{\s*"name"\s*:\s*"(?:[^"\\]|\\.)*"\s*,\s*"type"/;
/** This can only lie between two rows: a string holds no line break, and nested objects have commas between them. */
const ROW_BOUNDARY = /\}[ \t\r]*\n[ \t\r\n]*(?=\{)/;

/** Decides how to read the file at an absolute path. */
export async function inspectJson(path: string, options: OpenOptions): Promise<JsonFile> {
  const { heap, structure, settings = {} } = options;
  checkSettings(settings);
  const declared = structure?.map(({ name, type }) => ({ name, ...declaredReading(type) }));
  const input = await InputFile.open(path, options);
  try {
    await refuseOtherMagic(input);
    const isWhole = options.inspectsWholeFile || input.size <= SMALL_FILE_BYTES;
    const text = await findLayout(input, await findText(input, settings, Boolean(declared), isWhole));
    const columns = declared ?? (await inferColumns(heap, input, text, new Survey(settings), isWhole));
    return { ...text, columns, isSampled: !declared && !isWhole };
  } finally {
    await input.close();
  }
}

async function findLayout(input: InputFile, text: TextFile): Promise<JsonText> {
  const head = (await input.text(text, text.start, text.start + PIECE_BYTES)).toString("latin1");
  if (CLICKHOUSE_DOCUMENT.test(head)) {
    throw notImplemented(`Cannot read ${quoted(text.path)}: ClickHouse's JSON with "meta" and "data"`);
  }
  const [opening = "", bracket] = /^[ \t\r\n]*(\[[ \t\r\n]*)?/.exec(head) ?? [];
  const isEnclosed = bracket !== undefined;
  const rest = text.start + PIECE_BYTES >= text.end ? head.slice(opening.length).trimEnd() : undefined;
  if (isEnclosed && rest === "") {
    throw faultError(text.path, 1, { code: "INCORRECT_DATA", problem: "the array is never closed" });
  }
  return { ...text, isEnclosed, firstRow: isEnclosed && rest === "]" ? head.length : opening.length };
}

async function inferColumns(
  heap: Heap,
  input: InputFile,
  text: JsonText,
  survey: Survey,
  isWhole: boolean,
): Promise<JsonColumn[]> {
  await surveyFromStart(heap, input, text, survey, isWhole);
  for (const from of isWhole ? [] : sampleOffsets(text.start, text.end)) {
    const bytes = await input.text(text, from, from + SAMPLE_BYTES);
    withAccount(heap, (account) => surveySample(account, text, survey, bytes, from + SAMPLE_BYTES >= text.end));
  }
  const columns = survey.columns();
  if (columns.length > 0 && !survey.hasTooManyKeys) return columns;
  const keys = survey.hasTooManyKeys ? `more than ${MAX_KEYS} different keys` : "no keys";
  throw new MillraceError(
    "CANNOT_EXTRACT_TABLE_STRUCTURE",
    `Cannot infer the columns of ${quoted(text.path)}: it has ${keys}. Pass a structure`,
  );
}

/** Shows the survey all the rows, or those of the first piece that has any. */
async function surveyFromStart(
  heap: Heap,
  input: InputFile,
  text: JsonText,
  survey: Survey,
  isWhole: boolean,
): Promise<void> {
  const { countLineBreaks } = kernelsOf(csvModule, heap);
  let pending: Buffer = Buffer.alloc(0);
  let line = 1;
  for (let from = text.start, start = text.firstRow; from < text.end; start = 0) {
    // Reading as much again as is pending keeps a long row from being scanned over and over.
    const to = from + Math.max(PIECE_BYTES, pending.length & ~1);
    const bytes = Buffer.concat([pending, await input.text(text, from, to)]);
    const rows = withAccount(heap, (account) => {
      const piece = pieceOf(account, bytes, to >= text.end);
      const lineAt = (offset: number): number => line + countLineBreaks(piece.address, piece.address + offset);
      const tape = Tape.scan(account, piece, text.isEnclosed, start);
      if (tape.outcome === UNFINISHED_ROW && bytes.length - tape.end > MAX_ROW_BYTES) tape.outcome = ROW_TOO_LONG;
      if (tape.outcome !== COMPLETE && (tape.outcome !== UNFINISHED_ROW || piece.isFinal)) {
        const fault = structureFault(tape);
        throw faultError(text.path, lineAt(fault.offset), fault);
      }
      survey.add(account, tape, tape.rowTokens());
      line = lineAt(tape.end);
      pending = bytes.subarray(tape.end);
      return tape.rows;
    });
    if (rows > 0 && !isWhole) return;
    from = to;
  }
}

function surveySample(
  account: Account,
  { isEnclosed }: JsonText,
  survey: Survey,
  bytes: Buffer,
  isFinal: boolean,
): void {
  const piece = pieceOf(account, bytes, isFinal);
  const boundary = ROW_BOUNDARY.exec(bytes.toString("latin1"));
  const tape = boundary
    ? Tape.scan(account, piece, isEnclosed, boundary.index + boundary[0].length)
    : Tape.guess(account, piece, isEnclosed)?.index;
  // A guess may have taken nested objects for rows, so it may not add columns.
  if (tape && (boundary || survey.knowsKeysOf(tape, tape.rowTokens()))) survey.add(account, tape, tape.rowTokens());
}

function pieceOf(account: Account, bytes: Buffer, isFinal: boolean): IndexedText {
  return { ...copyText(account, bytes), lastStart: bytes.length, isFinal };
}
