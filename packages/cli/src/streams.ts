// Standard output and standard error.
import { MillraceError } from "@millrace/engine";
import { paint } from "./terminal.js";

/** What a terminal would obey, apart from the line breaks and tabs that lay a message out. */
const DISRUPTIVE = /(?![\n\t])[\p{Control}\p{Bidi_Control}\u2028\u2029]/gu;

/** Whoever was reading the output has had enough, as `head` does. */
export class OutputClosed extends Error {}

/** A failed write is reported to its callback. Without a listener it would also crash the process. */
export function ignoreStreamErrorEvents(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
}

/** Settles once the system has taken the bytes, so a slow reader slows the query and nothing piles up. */
export function writeOutput(bytes: Uint8Array, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const giveUp = (): void => reject(signal.reason);
    signal.addEventListener("abort", giveUp);
    process.stdout.write(bytes, (error) => {
      signal.removeEventListener("abort", giveUp);
      if (error) reject(writeFailure(error));
      else resolve();
    });
  });
}

function writeFailure(error: Error): Error {
  // A parent process may give us a socket for a pipe, and that is reset if it is closed with bytes unread.
  if (["EPIPE", "ECONNRESET"].includes(systemCodeOf(error))) return new OutputClosed();
  return new MillraceError("CANNOT_WRITE_TO_FILE_DESCRIPTOR", `Cannot write the output: ${error.message}`);
}

export function reportError(error: unknown): void {
  const code = error instanceof MillraceError ? error.code : "UNKNOWN_EXCEPTION";
  const visible = `${code}: ${messageOf(error)}`.replace(
    DISRUPTIVE,
    (found) => `\\u{${found.charCodeAt(0).toString(16).toUpperCase()}}`,
  );
  process.stderr.write(`${paint(process.stderr, "error", visible)}\n`);
}

export function reportSkipped(rows: number): void {
  if (rows > 0) process.stderr.write(`Skipped ${rows} malformed ${rows === 1 ? "row" : "rows"}\n`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Node's name for a failure, such as `ENOENT`, or the empty string. */
export function systemCodeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
