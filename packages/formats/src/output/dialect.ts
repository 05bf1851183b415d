import { STYLE_CSV, STYLE_JSON, STYLE_RAW, STYLE_TSV } from "./row-layout.js";

/** A way to write a row as a line of text. */
export interface Dialect {
  /** How the kernel spells values. */
  readonly style: number;
  /** Spells a name or a type as the kernel spells a string. */
  quote(text: string): string;
  /** What stands before a column's value. */
  lead(position: number, name: string): string;
}

const LETTERS: Readonly<Record<string, string>> = { "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" };

function escapeForTsv(text: string): string {
  return text.replace(/[\b\f\n\r\t'\\]/g, (found) => `\\${LETTERS[found] ?? found}`).replaceAll("\0", "\\0");
}

function quoteForJson(text: string): string {
  const escaped = text.replace(/["/\\\u2028\u2029]|[^ -\uffff]/g, (found) => {
    const letter = '"/\\'.includes(found) ? found : LETTERS[found];
    return `\\${letter ?? `u${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`}`;
  });
  return `"${escaped}"`;
}

function separatedBy(separator: string): Dialect["lead"] {
  return (position) => (position === 0 ? "" : separator);
}

export const DIALECTS = {
  raw: { style: STYLE_RAW, quote: (text) => text, lead: separatedBy("\t") },
  tsv: { style: STYLE_TSV, quote: escapeForTsv, lead: separatedBy("\t") },
  csv: { style: STYLE_CSV, quote: (text) => `"${text.replaceAll('"', '""')}"`, lead: separatedBy(",") },
  json: {
    style: STYLE_JSON,
    quote: quoteForJson,
    lead: (position, name) => `${position === 0 ? "{" : ","}${quoteForJson(name)}:`,
  },
} as const satisfies Record<string, Dialect>;
