// A tag in a file's name says which process made it, so that another can tell whether that one has died.
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** The pattern of a tag: the space of process numbers, the process, and when it started. */
export const PROCESS_TAG = String.raw`[\da-f]{16}-\d+-\w+`;

/** Counted from the field after the name, in Linux's `/proc/PID/stat`. */
const STAT = { state: 0, startTime: 19 };

export function ownProcessTag(): string {
  return `${processSpace()}-${process.pid}-${startOf(process.pid) ?? 0}`;
}

/** The fate of a process on another machine, or in another container, is unknown. */
export function fateOf(tag: string): { readonly pid: number; readonly fate: "running" | "ended" | "unknown" } {
  const [space, number, start = ""] = tag.split("-");
  const pid = Number(number);
  if (space !== processSpace()) return { pid, fate: "unknown" };
  return { pid, fate: isRunning(pid, start) ? "running" : "ended" };
}

/** It is the same for two processes that can see each other. */
function processSpace(): string {
  const namespace = orNothing(() => readlinkSync("/proc/self/ns/pid"));
  return createHash("sha256").update(`${hostname()} ${namespace}`).digest("hex").slice(0, 16);
}

function isRunning(pid: number, start: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ESRCH") return false;
  }
  // The number may have gone to another process since.
  return (startOf(pid) ?? start) === start;
}

/** Where the system tells: the boot and the tick at which a process started, or that it has ended. */
function startOf(pid: number): string | undefined {
  return orNothing(() => {
    const fields = readFileSync(`/proc/${pid}/stat`, "latin1")
      .replace(/^.*\) /s, "")
      .split(" ");
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").slice(0, 8);
    return fields[STAT.state] === "Z" ? "ended" : `${boot}t${fields[STAT.startTime]}`;
  });
}

function orNothing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
