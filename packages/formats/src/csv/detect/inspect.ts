// The one place that decides how a file of delimited text is taken.

import type { Heap } from "@millrace/chunk/internal";
import { unitBytesOf } from "../../input/encoding.js";
import { faultError } from "../../input/fault.js";
import { formatNamed, refuseOtherFormats } from "../../input/format.js";
import { InputFile } from "../../input/input-file.js";
import type { OpenOptions } from "../../input/input-format.js";
import { ROW_TOO_LONG } from "../../input/outcomes.js";
import { MAX_ROW_BYTES } from "../../input/range-reader.js";
import { findText, SMALL_FILE_BYTES } from "../../input/sampling.js";
import { checkSettings } from "../../input/settings.js";
import type { TextFile } from "../../input/text-file.js";
import type { CsvFile } from "../csv-file.js";
import { unsplitRow } from "../faults.js";
import { converterOf } from "../row-index.js";
import { declaredColumns, findFields, inferredColumns } from "./columns.js";
import { surveyTypes } from "./sampling.js";
import { detectShape, type Shape, type ShapeRequest } from "./shape.js";
import { TypeSurvey } from "./types.js";

const MAGIC_BYTES = 256;
const HEAD_BYTES = 32 * 1024;
/** A head with fewer rows than this is read again, larger. Past its limit, it grows only to get a first row. */
const HEAD_ROWS = 8;
const HEAD_LIMIT_BYTES = 512 * 1024;
const TAIL_BYTES = 64 * 1024;

/** Decides how to read the file at an absolute path. */
export async function inspectCsv(path: string, options: OpenOptions): Promise<CsvFile> {
  const { structure, settings = {} } = options;
  const format = formatNamed(options.format ?? "auto");
  checkSettings(settings);
  for (const { type } of structure ?? []) converterOf(type);
  const input = await InputFile.open(path, options);
  try {
    return await inspect(input, { path, format, settings, isStrict: Boolean(format && structure) }, options);
  } finally {
    await input.close();
  }
}

async function inspect(input: InputFile, request: ShapeRequest, options: OpenOptions): Promise<CsvFile> {
  const { heap, structure } = options;
  const isWhole = options.inspectsWholeFile || input.size <= SMALL_FILE_BYTES;
  refuseOtherFormats(input.path, await input.bytes(0, MAGIC_BYTES), request.format);
  const text = await findText(input, request.settings, request.isStrict, isWhole);
  const shape = await findShape(heap, input, text, request);
  const { dialect } = shape;
  const fields = findFields(shape, request, structure);
  const { fieldCount, firstRow } = fields;
  const end = request.format ? text.end : await endOfRows(input, text, dialect.delimiter);
  const table = { ...text, end, dialect, fieldCount, firstRow };

  const survey = request.isStrict ? undefined : new TypeSurvey(fieldCount, dialect.delimiter, request.settings);
  if (survey) await surveyTypes(heap, input, table, survey, isWhole);
  const readings = survey?.readings();
  const columns = structure
    ? declaredColumns(fields, readings, request, structure)
    : inferredColumns(fields, readings!);
  const blank = isWhole && !structure ? columns.filter((_, field) => survey?.isBlank(field)) : [];
  return {
    ...table,
    columns,
    blankColumns: new Set(blank.map(({ name }) => name)),
    format: request.format?.name ?? "auto",
    areTypesGuessed: !isWhole && !structure,
  };
}

async function findShape(heap: Heap, input: InputFile, text: TextFile, request: ShapeRequest): Promise<Shape> {
  for (let size = HEAD_BYTES; ; size = Math.min(4 * size, MAX_ROW_BYTES)) {
    const bytes = await input.text(text, text.start, text.start + size);
    const isFinal = text.start + size >= text.end;
    const shape = detectShape(heap, { bytes, isFinal }, request);
    if (isFinal || shape.rows.length >= (size < HEAD_LIMIT_BYTES ? HEAD_ROWS : 1)) return shape;
    if (size === MAX_ROW_BYTES) throw faultError(text.path, 1, unsplitRow(ROW_TOO_LONG, shape.dialect.escaping));
  }
}

/** Leaves out the lines at the end that hold nothing but delimiters and spaces, as spreadsheets write them. */
async function endOfRows(input: InputFile, text: TextFile, delimiter: string): Promise<number> {
  const tail = (await input.text(text, Math.max(text.start, text.end - TAIL_BYTES), text.end)).toString("latin1");
  let filled = tail.length;
  while (filled > 0 && `\r\n \t${delimiter}`.includes(tail[filled - 1]!)) filled--;
  const lineBreak = tail.slice(filled).search(/[\r\n]/);
  return lineBreak < 0 ? text.end : text.end - unitBytesOf(text.encoding) * (tail.length - filled - lineBreak - 1);
}
