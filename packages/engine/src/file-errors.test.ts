import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { connect } from "./index.js";

const folder = mkdtempSync(join(tmpdir(), "millrace-"));
const db = await connect({ threads: 1, memoryLimit: 2 ** 28 });
afterAll(() => db.close().then(() => rmSync(folder, { recursive: true })));

const failure = (name) =>
  db
    .query("SELECT * FROM file({path:String})", { params: { path: join(folder, name) } })
    .rows()
    .catch((error) => error);

test("a fault in a file's sample names the file's line, and none of the query", async () => {
  writeFileSync(join(folder, "cut.jsonl"), '{"a":1}\n{"a":\n');
  expect((await failure("cut.jsonl")).message.match(/line \d+/g)).toEqual(["line 2"]);
});

test("a missing file is pointed out in the query", async () => {
  expect((await failure("none.csv")).message).toContain("(line 1, column 15)");
});
