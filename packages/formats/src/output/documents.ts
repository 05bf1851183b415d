// The formats whose rows are parts of one whole.
import { type Header, typeName } from "@millrace/chunk";
import { jsonArray, jsonObject, type OutputSettings } from "./dialect.js";
import type { DocumentShape } from "./document-writer.js";
import { quoteForJson } from "./escapes.js";
import { literalSpelling, tupleOf } from "./spelling.js";

export interface Document {
  opening(header: Header): string;
  shape(header: Header, settings: OutputSettings): DocumentShape;
}

const ROW_INDENT = "\n\t\t";

export function jsonDocument(isCompact: boolean): Document {
  return {
    opening(header) {
      const meta = header.map(
        ({ name, type }) =>
          `\t\t{\n\t\t\t"name": ${quoteForJson(name)},\n\t\t\t"type": ${quoteForJson(typeName(type))}\n\t\t}`,
      );
      return `{\n\t"meta":\n\t[\n${meta.join(",\n")}\n\t],\n\n\t"data":\n\t[\n`;
    },
    shape(header, settings) {
      const { parts = [], closing = "" } = isCompact
        ? jsonArray(header, settings, "")
        : jsonObject(header, settings, "", ROW_INDENT);
      return { row: tupleOf(parts, "\t\t", "", closing), separator: ",\n", ending: ['\n\t],\n\n\t"rows": ', "\n}\n"] };
    },
  };
}

export const VALUES: Document = {
  opening: () => "",
  shape: (header) => ({
    row: tupleOf(
      header.map(({ type }) => literalSpelling(type)),
      "(",
      ",",
      ")",
    ),
    separator: ",",
    ending: [],
  }),
};
