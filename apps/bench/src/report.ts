import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join } from "node:path";
import { APP_FOLDER } from "./folders.js";

/** A Markdown table of a name and figures, padded to read well in a terminal too. Short rows end in empty cells. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = header.map((title, column) =>
    Math.max(3, title.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const rule = widths.map((width, column) => (column === 0 ? "-".repeat(width) : ":".padStart(width, "-")));
  const lines = [header, rule, ...rows].map((row) =>
    widths.map((width, column) => (row[column] ?? "")[column === 0 ? "padEnd" : "padStart"](width)),
  );
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function mebibytes(bytes: number): string {
  return (bytes / 2 ** 20).toFixed(1);
}

export function printReport(table: string, notes: readonly string[]): void {
  console.log([table, "", ...notes.map((note) => `- ${note}`)].join("\n"));
}

/** Progress goes to standard error, so that standard output is the report alone. */
export function progress(message: string): void {
  console.error(message);
}

export function describeMachine(): string {
  const processor = cpus()[0]?.model.trim() ?? "unknown processor";
  const memory = `${(totalmem() / 2 ** 30).toFixed(1)} GiB`;
  const system = `${process.platform} ${process.arch}, Node ${process.versions.node}`;
  return `${processor}, ${availableParallelism()} logical cores, ${memory}, ${system}`;
}

/** The engine's version, with the commit when this is a git checkout. */
export function millraceVersion(): string {
  const manifest = join(APP_FOLDER, "node_modules/@millrace/engine/package.json");
  const { version }: { version: string } = JSON.parse(readFileSync(manifest, "utf8"));
  const git = spawnSync("git", ["describe", "--always", "--dirty"], { cwd: APP_FOLDER, encoding: "utf8" });
  return git.status === 0 ? `${version} (${git.stdout.trim()})` : version;
}
