import { literalName } from "./column-name.js";
import { bytesOf } from "./literals.js";

/** Any text, as a string literal. */
export function quotedText(text: string): string {
  return literalName(bytesOf(text));
}

/** Any name, in backticks. */
export function quotedName(name: string): string {
  return `\`${name.replace(/[`\\]/g, "\\$&")}\``;
}
