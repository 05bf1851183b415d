import type { Readable } from "node:stream";
import { MillraceError } from "@millrace/chunk";
import { fromByteString, notImplemented } from "@millrace/chunk/internal";
import { type FileScan, type OpenOptions, openFile, type PlainCopies } from "@millrace/formats";
import type { Table, TableArgument } from "@millrace/planner";
import type { OpenedFile } from "./common-header.js";
import { FilesTable } from "./files-table.js";
import { findFiles } from "./glob.js";
import { parseStructure } from "./structure.js";

/** As many as Node has threads for files and zlib. */
const FILES_OPENED_AT_ONCE = 4;
const URL = /^[a-z][a-z\d+]+:\/\//i;

/** The path that stands for the statement's input. */
const INPUT_PATH = "-";

/** Bytes that a statement reads as `table` or `file('-')`, such as standard input. */
export interface StreamedInput {
  /** It is read to its end, by the first statement that names it. */
  readonly stream: Readable;
  /** The format of `table`. By default it is detected. */
  readonly format?: string | undefined;
  /** The columns of `table`, such as `id UInt32, name String`. By default they are inferred. */
  readonly structure?: string | undefined;
}

export interface FileContext extends Omit<OpenOptions, "format" | "structure" | "plainCopy"> {
  /** Its owner removes them when the statement ends. */
  readonly copies: PlainCopies;
  readonly input?: StreamedInput | undefined;
}

/** The table function `file(path[, format[, structure]])`. A relative path is resolved now, and only now. */
export async function openFileTable(args: readonly TableArgument[], context: FileContext): Promise<Table & FileScan> {
  if (args.length === 4) throw notImplemented("The compression argument of file");
  if (args.length < 1 || args.length > 3) {
    const message = `file takes a path, and then perhaps a format and a structure, not ${args.length} arguments`;
    throw new MillraceError("NUMBER_OF_ARGUMENTS_DOESNT_MATCH", message);
  }
  const [path = "", format, columns] = args.map(textOf);
  return openPath(path, format, columns, context);
}

/** The table called `table`. */
export function openInputTable(context: FileContext): Promise<Table & FileScan> {
  return openPath(INPUT_PATH, context.input?.format, context.input?.structure, context);
}

async function openPath(
  path: string,
  format: string | undefined,
  columns: string | undefined,
  context: FileContext,
): Promise<FilesTable> {
  const isInput = path === INPUT_PATH;
  if (isInput && !context.input)
    throw new MillraceError("BAD_ARGUMENTS", "The statement was given no input to read as '-'");
  if (URL.test(path)) throw notImplemented("Reading from a URL");
  const structure = columns === undefined || columns === "auto" ? undefined : parseStructure(columns);
  const paths = isInput ? [path] : await findFiles(path, context.signal);
  const files: OpenedFile[] = [];
  while (files.length < paths.length) {
    const batch = paths.slice(files.length, files.length + FILES_OPENED_AT_ONCE);
    // All settle first, so that the error is the earliest file's, and no copy is still being written after it.
    const opening = batch.map((it) => openOne(it, { ...context, format, structure }));
    await Promise.allSettled(opening);
    for (const file of opening) files.push(await file);
  }
  return new FilesTable(files, !structure);
}

async function openOne(path: string, options: OpenOptions & FileContext): Promise<OpenedFile> {
  const stream = path === INPUT_PATH ? options.input?.stream : undefined;
  const plainCopy = await options.copies.of(path, options, stream).catch((error) => {
    // The reader reports this, once it has checked the arguments.
    if (error instanceof MillraceError && error.code === "FILE_DOESNT_EXIST") return undefined;
    throw error;
  });
  return { ...(await openFile(path, { ...options, plainCopy })), path };
}

function textOf({ value }: TableArgument, position: number): string {
  if (typeof value === "string") return fromByteString(value);
  throw new MillraceError("BAD_ARGUMENTS", `Argument ${position + 1} of file must be a string`);
}
