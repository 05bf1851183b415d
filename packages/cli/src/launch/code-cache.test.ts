import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { CodeCache } from "./code-cache.js";

const BIN = fileURLToPath(new URL("../../dist/bin.js", import.meta.url));
const [SOURCE, CODE] = [Buffer.from("source"), Buffer.from("its code")];
let caches = "";
const cacheFile = () => join(caches, "millrace", readdirSync(join(caches, "millrace"))[0]);

beforeEach(() => {
  caches = mkdtempSync(join(tmpdir(), "millrace-cache-"));
  vi.stubEnv("XDG_CACHE_HOME", caches);
  vi.stubEnv("NODE_DISABLE_COMPILE_CACHE", "");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  rmSync(caches, { recursive: true });
});

test("gives code back only for the source that it was made from", () => {
  new CodeCache(SOURCE).save(CODE);
  expect(new CodeCache(SOURCE).load()).toEqual(CODE);
  expect(new CodeCache(Buffer.from("sourcf")).load()).toBeUndefined();
  expect(statSync(cacheFile()).mode & 0o077).toBe(0);
});

test("does not use a file that is damaged, or another user's", () => {
  new CodeCache(SOURCE).save(CODE);
  const whole = readFileSync(cacheFile());
  for (const damaged of [whole.subarray(0, 2), whole.subarray(0, -1), Buffer.from(whole).fill(0, 10, 11)]) {
    writeFileSync(cacheFile(), damaged);
    expect(new CodeCache(SOURCE).load()).toBeUndefined();
  }
  writeFileSync(cacheFile(), whole);
  vi.spyOn(process, "getuid").mockReturnValue(statSync(cacheFile()).uid + 1);
  expect(new CodeCache(SOURCE).load()).toBeUndefined();
});

test("is written by the first three runs alone", () => {
  const wanted = Array.from({ length: 4 }, () => {
    const cache = new CodeCache(SOURCE);
    cache.load();
    if (cache.wantsMore) cache.save(CODE);
    return cache.wantsMore;
  });
  expect(wanted).toEqual([true, true, true, false]);
});

test("the command answers with the cache off, unwritable, missing and present", () => {
  const args = [BIN, "-q", "SELECT sum(number) FROM numbers_mt(3000000)"];
  const check = (env) => {
    const { stdout, stderr } = spawnSync(process.execPath, args, { env: { ...process.env, ...env }, encoding: "utf8" });
    expect({ stdout, stderr }).toEqual({ stdout: "4499998500000\n", stderr: "" });
    return existsSync(join(caches, "millrace"));
  };
  const unwritable = { XDG_CACHE_HOME: BIN };
  expect([{ NODE_DISABLE_COMPILE_CACHE: "1" }, unwritable, {}, {}].map(check)).toEqual([false, false, true, true]);
});
