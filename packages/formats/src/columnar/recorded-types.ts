// Arrow's and Parquet's types cannot tell some of ours apart, so our files also name them.
import { type DataType, type Header, MillraceError, parseType, typeName } from "@millrace/chunk";

/** In a file's key-value metadata. Its value is a JSON array with the name of each column's type. */
export const TYPES_KEY = "millrace.types";

export function recordTypes(header: Header): string {
  return JSON.stringify(header.map(({ type }) => typeName(type)));
}

/** None if the record is missing or unreadable, since the file's own types give the same values. */
export function recordedTypes(json = "[]"): DataType[] {
  try {
    const names: unknown = JSON.parse(json);
    return Array.isArray(names) && names.every((name) => typeof name === "string") ? names.map(parseType) : [];
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof MillraceError) return [];
    throw error;
  }
}
