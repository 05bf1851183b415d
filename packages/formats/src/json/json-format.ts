import type { InputFormat } from "../input/input-format.js";
import { COMPACT_LINES, inspectJson } from "./inspect.js";
import { readJson } from "./json-source.js";

export const jsonFormat: InputFormat = {
  names: ["JSONEachRow", "NDJSON", "JSONLines", "JSONL", "JSON", "JSONCompact", ...COMPACT_LINES],
  extensions: [".json", ".jsonl", ".ndjson"],
  recognises: (head) => /^\s*(\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:/.test(head.toString()),
  async open(path, options) {
    const file = await inspectJson(path, options);
    return {
      header: file.columns.map(({ name, type }) => ({ name, type })),
      // The shortest row is {}.
      maxRows: Math.floor((file.end - file.start) / 2),
      textBytes: file.end - file.start,
      mayLackColumns: file.isSampled,
      read: (request) => readJson(file, request),
    };
  },
};
