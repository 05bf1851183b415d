// Names and types, escaped as the kernel escapes strings.

const LETTERS: Readonly<Record<string, string>> = { "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" };

export function escapeForTsv(text: string): string {
  return text.replace(/[\b\f\n\r\t'\\]/g, (found) => `\\${LETTERS[found] ?? found}`).replaceAll("\0", "\\0");
}

export function quoteForJson(text: string): string {
  const escaped = text.replace(/["/\\\u2028\u2029]|[^ -\uffff]/g, (found) => {
    const letter = '"/\\'.includes(found) ? found : LETTERS[found];
    return `\\${letter ?? `u${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`}`;
  });
  return `"${escaped}"`;
}

export function escapeForMarkdown(text: string): string {
  return escapeForTsv(text).replace(/[|<*_`&~]|(?<=\])\(/g, "\\$&");
}

export function quoteForCsv(text: string, escapesFormulas: boolean): string {
  return `"${escapesFormulas && /^[=+\-@\t\r]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
