import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import promises from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { answer, newFolder, open, partFiles } from "./support.js";

/** Counts every asynchronous call to the file system, and fails those that `fails` picks. */
async function watchDisk() {
  const disk = { calls: [], fails: () => false };
  const watch = (owner, name) => {
    const real = owner[name];
    owner[name] = function (...args) {
      if (disk.fails(disk.calls.push(name) - 1))
        return Promise.reject(Object.assign(new Error("planted"), { code: "ENOSPC", syscall: name }));
      return real.apply(this, args);
    };
    onTestFinished(() => {
      owner[name] = real;
      syncBuiltinESMExports();
    });
  };
  const handle = await promises.open(fileURLToPath(import.meta.url));
  await handle.close();
  const handles = Object.getPrototypeOf(handle);
  for (const name of ["write", "writeFile", "sync", "datasync", "truncate"]) watch(handles, name);
  for (const name of Object.keys(promises)) if (typeof promises[name] === "function") watch(promises, name);
  syncBuiltinESMExports();
  return disk;
}

const STATE = "SELECT table, partition, sum(rows) FROM system.parts GROUP BY ALL ORDER BY ALL";

/** What a database holds, with every part read. */
async function contentsOf(db) {
  const hasTable = (await answer(db, "EXISTS t")) === "1";
  return `${await answer(db, STATE)}: ${hasTable && (await answer(db, "SELECT * FROM t ORDER BY n"))}`;
}

test.each([
  ["an insert", "INSERT INTO t VALUES (10), (11)", [false, true]],
  ["a merge", "OPTIMIZE TABLE t", [false]],
  ["a delete", "DELETE FROM t WHERE n = 2", [false]],
  ["a drop", "DROP TABLE t", [false, true]],
])("%s is whole or undone, whichever call to the disk fails", async (_, sql, kindsOfFailure) => {
  const folder = newFolder();
  const model = await open({ path: join(folder, "model") });
  await model.exec(
    "CREATE TABLE t (n UInt8) PARTITION BY n % 2 ORDER BY n; INSERT INTO t VALUES (0), (1), (2); INSERT INTO t VALUES (4)",
  );
  const before = await contentsOf(model);
  cpSync(join(folder, "model"), join(folder, "start"), { recursive: true });
  const disk = await watchDisk();
  await model.exec(sql);
  const { length } = disk.calls;
  expect(disk.calls).toContain("rename");
  const after = await contentsOf(model);
  await model.close();

  for (const staysBroken of kindsOfFailure) {
    for (let doomed = 0; doomed < length; doomed++) {
      const path = join(folder, `${doomed}-${staysBroken}`);
      cpSync(join(folder, "start"), path, { recursive: true });
      const db = await open({ path, memoryLimit: 2 ** 25 });
      disk.calls = [];
      disk.fails = (call) => (staysBroken ? call >= doomed : call === doomed);
      const error = await db.exec(sql).catch((thrown) => thrown);
      disk.fails = () => false;
      const place = `${disk.calls.slice(0, doomed + 1)}`;
      if (error) expect(error.code, place).toBe("NOT_ENOUGH_SPACE");
      expect(await contentsOf(db), place).toBe(error ? before : after);
      await db.close();

      const reopened = await open({ path, memoryLimit: 2 ** 25 });
      // A disk that fails for good just after the rename leaves no way to undo it.
      const mayHaveLasted = staysBroken && disk.calls.slice(0, doomed).includes("rename");
      expect(error ? [before, mayHaveLasted && after] : [after], place).toContain(await contentsOf(reopened));
      expect(String(partFiles(path).length), place).toBe(await answer(reopened, "SELECT count() FROM system.parts"));
      await reopened.close();
    }
  }
});

test("an insert is acknowledged only after its part, the part's name, the manifest and its name are synced", async () => {
  const db = await open({ path: newFolder() });
  await db.exec("CREATE TABLE t (n UInt8)");
  const disk = await watchDisk();
  await db.exec("INSERT INTO t VALUES (1)");
  expect(disk.calls.filter((name) => /write|sync|rename/.test(name)).join(" ")).toMatch(
    /^(write )+sync sync writeFile sync rename sync$/,
  );
});

const BATCH_ROWS = 30;
const WRITER = `
  import { writeSync } from "node:fs";
  const [engine, path, first] = process.argv.slice(1);
  const db = await (await import(engine)).connect({ path, threads: 1, memoryLimit: 2 ** 26 });
  await db.exec("CREATE TABLE IF NOT EXISTS t (batch UInt32, n UInt32) PARTITION BY n % 3 ORDER BY batch");
  for (let batch = Number(first); ; batch++) {
    await db.exec("INSERT INTO t SELECT " + batch + ", number FROM numbers(${BATCH_ROWS})");
    writeSync(1, batch + "\\n");
    if (batch % 5 === 0) await db.exec("CREATE OR REPLACE TABLE copy AS SELECT * FROM t; OPTIMIZE TABLE t");
  }`;

test("a writer that is killed at any moment leaves every acknowledged insert whole, and no half of another", async () => {
  const path = newFolder();
  const engine = new URL("../../dist/index.js", import.meta.url).href;
  const acknowledged = [];
  for (let round = 0; round < Number(process.env.MILLRACE_KILLS ?? 3); round++) {
    const child = spawn(process.execPath, ["--input-type=module", "-e", WRITER, engine, path, String(round * 10000)], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const closed = once(child, "close");
    let output = "";
    child.stdout.on("data", (bytes) => (output += bytes));
    await Promise.race([once(child.stdout, "data"), closed]);
    await sleep(Math.random() * 150);
    child.kill("SIGKILL");
    expect(await closed).toEqual([null, "SIGKILL"]);
    acknowledged.push(...output.trim().split("\n").map(Number));

    const db = await open({ path });
    const batches = await db.query("SELECT batch, toUInt32(count()) AS rows FROM t GROUP BY batch").rows();
    expect(batches.filter(({ rows }) => rows !== BATCH_ROWS)).toEqual([]);
    expect(batches.map(({ batch }) => batch)).toEqual(expect.arrayContaining(acknowledged));
    expect(String(partFiles(path).length)).toBe(await answer(db, "SELECT count() FROM system.parts"));
    await db.close();
  }
}, 600_000);
