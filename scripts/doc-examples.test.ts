import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, test } from "vitest";
import { examples, promisedOutput } from "./doc-examples.js";
import { ROOT } from "./packages.js";

// Some examples write files.
const cwd = mkdtempSync(join(tmpdir(), "millrace-docs-"));
afterAll(() => rmSync(cwd, { recursive: true }));
mkdirSync(join(cwd, "node_modules"));
symlinkSync(join(ROOT, "packages"), join(cwd, "node_modules/@millrace"), "junction");
cpSync(join(ROOT, "examples/trips.csv"), join(cwd, "examples/trips.csv"));

test.concurrent.for(examples())("the example in $page runs", async ({ code }, { expect }) => {
  const env = { ...process.env, FORCE_COLOR: "0" };
  const args = ["--input-type=module", "--eval", code];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd, env, timeout: 55_000 });
  expect({ stdout, stderr }).toEqual({ stdout: expect.stringMatching(promisedOutput(code)), stderr: "" });
});
