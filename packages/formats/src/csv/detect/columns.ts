// Settles a table's columns from its first row and from the structure, if one was given.
import { type Header, MillraceError } from "@millrace/chunk";
import { isNumber, isTemporal } from "@millrace/chunk/internal";
import { quoted } from "../../input/file-errors.js";
import type { CsvColumn, Reading } from "../csv-file.js";
import { DAY_FIRST, DECLARED, PLAIN } from "../layout.js";
import { looksLikeValue } from "./cells.js";
import { columnNames, headerEvidence } from "./header.js";
import type { Shape, ShapeRequest } from "./shape.js";

export interface Fields {
  readonly fieldCount: number;
  readonly firstRow: number;
  /** One for each field, if the file has a header. */
  readonly names: readonly string[] | undefined;
}

export function findFields(shape: Shape, request: ShapeRequest, structure: Header | undefined): Fields {
  const [first] = shape.rows;
  if (!first || first.cells.length === 0 || !hasHeader(shape, request, structure)) {
    const fieldCount = structure?.length ?? (first?.cells.length || 1);
    return { fieldCount, firstRow: shape.start, names: undefined };
  }
  const { length } = first.cells;
  // A delimiter that ends every line makes no column.
  const isLastUnused =
    !request.format && length > 1 && shape.dialect.trimsPadding && shape.rows.every(({ cells }) => !cells[length - 1]);
  const names = columnNames(isLastUnused ? first.cells.slice(0, -1) : first.cells);
  return { fieldCount: names.length, firstRow: first.end, names };
}

function hasHeader(
  { rows, dialect }: Shape,
  { format, settings }: ShapeRequest,
  structure: Header | undefined,
): boolean {
  if (format?.hasNames) return true;
  const isTsv = format ? format.family === "TSV" : dialect.delimiter === "\t";
  const csvSetting = format && isTsv ? undefined : settings.input_format_csv_detect_header;
  if (csvSetting === false || (isTsv && settings.input_format_tsv_detect_header === false)) return false;

  const { cells } = rows[0]!;
  if (structure) {
    const names = new Set(columnNames(cells));
    const known = structure.filter(({ name }) => names.has(name)).length;
    if (known === Math.min(names.size, structure.length) && cells.some(Boolean)) return true;
    if (format) return false;
  }
  const evidence = headerEvidence(rows[0]!, rows.slice(1));
  if (format) return evidence === "contrast" && !cells.some(looksLikeValue);
  return structure ? evidence === "contrast" : evidence !== "none";
}

export function inferredColumns({ names }: Fields, readings: readonly Reading[]): CsvColumn[] {
  return readings.map((reading, field) => ({ ...reading, name: names?.[field] ?? `c${field + 1}`, field }));
}

/** `readings` says how each field's values are spelt, unless ClickHouse's rules hold. */
export function declaredColumns(
  { names, fieldCount }: Fields,
  readings: readonly Reading[] | undefined,
  { path, format, settings }: ShapeRequest,
  structure: Header,
): CsvColumn[] {
  const fields = new Map(names?.map((name, field) => [name, field]));
  const missing = structure.find(({ name }) => !fields.has(name));
  // With a format, a column that the header lacks holds defaults, as in ClickHouse. Without, the structure renames.
  const isByName = names && settings.input_format_with_names_use_header !== false && (format || !missing);
  if (!isByName && structure.length !== fieldCount) {
    const problem = missing && !format ? `no column ${quoted(missing.name)}, and ` : "";
    const counts = `${fieldCount} columns where the structure has ${structure.length}`;
    throw new MillraceError("INCORRECT_NUMBER_OF_COLUMNS", `The header of ${quoted(path)} has ${problem}${counts}`);
  }
  return structure.map(({ name, type }, position) => {
    const field = isByName ? fields.get(name) : position;
    const spelling = (field === undefined ? undefined : readings?.[field]?.spelling) ?? PLAIN;
    const applies =
      spelling > PLAIN && (spelling >= DAY_FIRST ? isTemporal(type) : isNumber(type) || type.kind === "Decimal");
    return { name, type, field, spelling: applies ? spelling : DECLARED };
  });
}
