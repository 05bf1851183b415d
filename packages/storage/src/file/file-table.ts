import { resolve } from "node:path";
import { MillraceError } from "@millrace/chunk";
import { fromByteString, notImplemented } from "@millrace/chunk/internal";
import { type FileScan, type OpenOptions, openFile } from "@millrace/formats";
import type { Table, TableArgument } from "@millrace/planner";
import { parseStructure } from "./structure.js";

const GLOB = /[*?]|\{.*(,|\.\.).*\}/;
const URL = /^[a-z][a-z\d+]+:\/\//i;

export type FileContext = Omit<OpenOptions, "format" | "structure">;

/** The table function `file(path[, format[, structure]])`. A relative path is resolved now, and only now. */
export async function openFileTable(args: readonly TableArgument[], context: FileContext): Promise<Table & FileScan> {
  if (args.length === 4) throw notImplemented("The compression argument of file");
  if (args.length < 1 || args.length > 3) {
    const message = `file takes a path, and then perhaps a format and a structure, not ${args.length} arguments`;
    throw new MillraceError("NUMBER_OF_ARGUMENTS_DOESNT_MATCH", message);
  }
  const [path = "", format, columns = "auto"] = args.map(textOf);
  if (path === "-") throw notImplemented("Reading standard input");
  if (URL.test(path)) throw notImplemented("Reading from a URL");
  const structure = columns === "auto" ? undefined : parseStructure(columns);
  try {
    return { stepName: "ReadFromFile", ...(await openFile(resolve(path), { ...context, format, structure })) };
  } catch (error) {
    // A file may really have such a name, so it is looked for first.
    const isMissing = error instanceof MillraceError && error.code === "FILE_DOESNT_EXIST";
    throw isMissing && GLOB.test(path) ? notImplemented(`A glob, such as ${JSON.stringify(path)},`) : error;
  }
}

function textOf({ value }: TableArgument, position: number): string {
  if (typeof value === "string") return fromByteString(value);
  throw new MillraceError("BAD_ARGUMENTS", `Argument ${position + 1} of file must be a string`);
}
