// What is typed at the prompt, over one line or several.
import { Lexer, type Token } from "@millrace/engine/internal";
import { messageOf } from "../streams.js";

const VERTICAL_END = /\\G\s*$/;

export interface Entry {
  readonly sql: string;
  /** It ended in `\G`, which asks for a line for each value. */
  readonly isVertical: boolean;
}

interface Scan {
  readonly tokens: readonly Token[];
  /** `open` is within a string or a comment. `foreign` is text that is not SQL, which may be an INSERT's rows. */
  readonly end: "clean" | "open" | "foreign";
}

export function scan(text: string): Scan {
  const lexer = new Lexer(text);
  const tokens: Token[] = [];
  try {
    for (let token = lexer.next(); token.kind !== "end"; token = lexer.next()) tokens.push(token);
    return { tokens, end: "clean" };
  } catch (error) {
    return { tokens, end: /^This [\w ]+ is never closed/.test(messageOf(error)) ? "open" : "foreign" };
  }
}

/** Whether there is nothing but spaces and comments. */
export function isBlank(text: string): boolean {
  const { tokens, end } = scan(text);
  return tokens.length === 0 && end === "clean";
}

/** Nothing while more lines are needed. */
export function finishedEntry(text: string): Entry | undefined {
  const sql = text.replace(VERTICAL_END, ";");
  const { tokens, end } = scan(sql);
  const isFinished = end === "clean" ? tokens.at(-1)?.key === ";" : end === "foreign" && sql.trimEnd().endsWith(";");
  if (!isFinished) return undefined;
  // The mark may have been in a comment after a semicolon.
  return { sql, isVertical: sql !== text && tokens.at(-1)?.end === sql.length };
}

/** A finished entry on one line, with the same meaning. Nothing if its line breaks are a part of its data. */
export function onOneLine(text: string): string | undefined {
  if (!text.includes("\n")) return text;
  const sql = text.replace(VERTICAL_END, "");
  const { tokens, end } = scan(sql);
  const hasRows = tokens.some(({ key }) => key === "INSERT") && tokens.some(({ key }) => key === "FORMAT");
  if (end !== "clean" || hasRows) return undefined;
  let line = "";
  for (const [i, { start, end }] of tokens.entries()) {
    const written = sql.slice(start, end);
    if (written.includes("\\\n") || (written.startsWith("$") && written.includes("\n"))) return undefined;
    line += (start > (tokens[i - 1]?.end ?? start) ? " " : "") + written.replaceAll("\n", "\\n");
  }
  return sql === text ? line : `${line}\\G`;
}
