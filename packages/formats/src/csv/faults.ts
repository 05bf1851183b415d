import { MillraceError, typeName } from "@millrace/chunk";
import { dataType, isInteger } from "@millrace/chunk/internal";
import { quoted } from "../input/text-file.js";
import { type CsvColumn, type CsvFile, MAX_ROW_BYTES } from "./csv-file.js";
import { QUOTES, TEXT_AFTER_QUOTE, UNFINISHED_ROW } from "./layout.js";
import type { RowIndex } from "./row-index.js";

/** An outcome besides those of the kernels. */
export const ROW_TOO_LONG = -3;

const SHOWN_BYTES = 80;

const PARSE_ERRORS: Readonly<Record<string, string>> = {
  Bool: "CANNOT_PARSE_BOOL",
  Date: "CANNOT_PARSE_DATE",
  Date32: "CANNOT_PARSE_DATE",
  DateTime: "CANNOT_PARSE_DATETIME",
  DateTime64: "CANNOT_PARSE_DATETIME",
};

/** Something wrong in a range's text. Its line is not counted unless it is reported. */
export interface Fault {
  readonly code: string;
  readonly offset: number;
  readonly problem: string;
  readonly isWrongGuess?: boolean;
}

/** Whether a file contradicted what its samples showed, so that a query may succeed once all of it is inspected. */
export function isWrongGuess(error: unknown): boolean {
  return error instanceof Error && "isWrongGuess" in error && error.isWrongGuess === true;
}

export function faultError(
  path: string,
  line: number,
  { code, problem, isWrongGuess }: Omit<Fault, "offset">,
): MillraceError {
  const error = new MillraceError(code, `Cannot read ${quoted(path)}, line ${line}: ${problem}`);
  return isWrongGuess ? Object.assign(error, { isWrongGuess }) : error;
}

/** The row at which indexing stopped. */
export function structureFault({ dialect, fieldCount }: CsvFile, index: RowIndex): Fault {
  const { outcome } = index;
  if (outcome < 0) return { ...unsplitRow(outcome, dialect.escaping), offset: index.stoppedAt };
  const fields = (count: number): string => (count === 1 ? "1 field" : `${count} fields`);
  const problem = `expected ${fields(fieldCount)} separated by ${quoted(dialect.delimiter)}, but found ${outcome}`;
  return { code: "INCORRECT_DATA", offset: index.rowStart(index.rows), problem };
}

export function unsplitRow(outcome: number, escaping: number): Omit<Fault, "offset"> {
  const code = "INCORRECT_DATA";
  if (outcome === TEXT_AFTER_QUOTE) {
    const advice = "Double any quote inside it, or set format_csv_allow_double_quotes = 0";
    return { code, problem: `a quoted field is not closed, or goes on after its closing quote. ${advice}` };
  }
  if (outcome === UNFINISHED_ROW) {
    return { code, problem: escaping === QUOTES ? "a quoted field is never closed" : "the file ends with a backslash" };
  }
  const problem = `a row is longer than the limit of ${MAX_ROW_BYTES / 2 ** 20} MiB, or a quote is not closed`;
  return { code: "TOO_LARGE_STRING_SIZE", problem };
}

export function encodingFault(offset: number): Fault {
  const problem = "the text is not UTF-8. Set input_format_encoding to 'windows-1252', or to 'utf-8' to keep the bytes";
  return { code: "INCORRECT_DATA", offset, problem, isWrongGuess: true };
}

export function valueFault(file: CsvFile, column: CsvColumn, offset: number, bytes: Buffer): Fault {
  const value = bytes.toString("utf8", 0, SHOWN_BYTES) + (bytes.length > SHOWN_BYTES ? "…" : "");
  const { type } = column;
  const wider = dataType(isInteger(type) && /^-?\d{1,12}\.\d+$/.test(value) ? "Float64" : "String", type.nullable);
  const structure = file.columns.map(
    (other) => `${sqlName(other.name)} ${typeName(other === column ? wider : other.type)}`,
  );
  const call = `file(${[file.path, file.format, structure.join(", ")].map(sqlString).join(", ")})`;
  const expected =
    typeName({ ...type, nullable: false }) + (file.areTypesGuessed ? ", the type inferred from samples" : "");
  return {
    code: PARSE_ERRORS[type.kind] ?? "CANNOT_PARSE_NUMBER",
    offset,
    problem: `${quoted(value)} in column ${quoted(column.name)} does not fit ${expected}. To read it, pass a structure: ${call}`,
    isWrongGuess: file.areTypesGuessed,
  };
}

function sqlName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replace(/[`\\]/g, "\\$&")}\``;
}

function sqlString(text: string): string {
  return quoted(text.replace(/['\\]/g, "\\$&"));
}
