import { isatty } from "node:tty";
import { connect, MillraceError, type QueryOptions } from "@millrace/engine";
import { parseArguments, printHelp, type Request } from "./flags.js";
import { readScripts } from "./scripts.js";
import { ignoreStreamErrorEvents, OutputClosed, reportError, reportSkipped, writeOutput } from "./streams.js";

const STANDARD_INPUT = 0;
const SUCCEEDED = 0;
const FAILED = 1;
/** What a shell reports for a process that SIGINT ended. */
export const INTERRUPTED = 130;

/** Does what the arguments ask, and returns the exit status. */
export async function run(args: readonly string[]): Promise<number> {
  ignoreStreamErrorEvents();
  const interruption = new AbortController();
  try {
    const request = parseArguments(args);
    if (!request) return SUCCEEDED;
    const scripts = await readScripts(request);
    // Only once: a second Ctrl-C ends the process without waiting for the engine.
    process.once("SIGINT", () => interruption.abort());
    if (scripts.length === 0) printHelp();
    else await runScripts(scripts, request, interruption.signal);
    return interruption.signal.aborted ? INTERRUPTED : SUCCEEDED;
  } catch (error) {
    if (interruption.signal.aborted) return INTERRUPTED;
    if (error instanceof OutputClosed) return SUCCEEDED;
    reportError(error);
    return FAILED;
  }
}

function standardInput({ inputFormat, structure }: Request): QueryOptions["input"] {
  return {
    // Node sets the stream up on first use, which most statements never need.
    get stream() {
      return process.stdin;
    },
    format: inputFormat,
    structure,
  };
}

async function runScripts(scripts: readonly string[], request: Request, signal: AbortSignal): Promise<void> {
  const { params, settings, threads, memoryLimit, path, readOnly } = request;
  const format = request.format ?? (process.stdout.isTTY ? "PrettyCompact" : "TabSeparated");
  const isInputData = request.queries.length + request.queryFiles.length > 0 && !isatty(STANDARD_INPUT);
  const input = isInputData ? standardInput(request) : undefined;
  const db = await connect({ threads, memoryLimit, path, readOnly });
  try {
    // A pager may stop reading for as long as it likes.
    await db.exec("SET send_timeout = 0");
    for (const sql of scripts) {
      for (const result of db.script(sql, { params, settings, input, signal })) {
        if (process.stdout.isTTY && result.isBinary(result.format ?? format)) {
          const message = `${result.format ?? format} is a binary format: redirect the output, or use INTO OUTFILE`;
          throw new MillraceError("BAD_ARGUMENTS", message);
        }
        const start = performance.now();
        for await (const bytes of result.bytes(result.format ?? format)) await writeOutput(bytes, signal);
        reportSkipped(result.profile?.rowsSkipped ?? 0);
        if (request.showsTime) process.stderr.write(`${((performance.now() - start) / 1000).toFixed(3)}\n`);
      }
    }
  } finally {
    await db.close();
  }
}
