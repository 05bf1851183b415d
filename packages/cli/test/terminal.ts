import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";

const BIN = fileURLToPath(new URL("../dist/bin.js", import.meta.url));
const RELAY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export const hasTerminal = spawnSync("python3", ["-c", "import os, pty; os.waitstatus_to_exitcode"]).status === 0;

/** The command in a pseudo-terminal, which Python provides. */
export function openTerminal(args, { cwd, env }) {
  const child = spawn("python3", ["-c", RELAY, process.execPath, BIN, ...args], {
    cwd,
    env: { ...process.env, TERM: "xterm", NO_COLOR: undefined, FORCE_COLOR: undefined, ...env },
  });
  onTestFinished(() => void child.kill());
  const closed = once(child, "close");
  let raw = "";
  let seen = 0;
  child.stdout.setEncoding("utf8").on("data", (text) => (raw += text));
  const unseen = () => stripVTControlCharacters(raw.slice(seen)).replaceAll("\r", "");
  return {
    raw: () => raw,
    /** Presses some keys, waits for what has appeared since to match, and returns that. */
    async type(keys, expected) {
      child.stdin.write(keys);
      await expect.poll(unseen, { timeout: 30_000, interval: 10 }).toMatch(expected);
      const text = unseen();
      seen = raw.length;
      return text;
    },
    status: async () => (await closed)[0],
  };
}
