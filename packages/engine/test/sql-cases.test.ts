import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { CheckedEngine } from "./checked-engine.js";

const FOLDER = new URL("fixtures/sql/", import.meta.url);
const RECORD = /^(?:query\n(?<query>.*?)\n----\n(?<text>.*?)^\\\.\n|error (?<code>\w+)\n(?<failing>(?:[^\n]+\n)+))/gms;

function readCases(file) {
  const content = readFileSync(new URL(file, FOLDER), "utf8");
  if (content.replace(RECORD, "").trim() !== "") throw new Error(`${file} has text outside its records`);
  return Array.from(content.matchAll(RECORD), ({ groups: { query, text, code, failing } }) => ({
    sql: query ?? failing,
    expected: code ? { code } : { text },
  }));
}

const isSmall = ({ sql }) => !/numbers(_mt)?\([^)]*\d{5}|system\.numbers/.test(sql);

const filesEndingIn = (extension) => readdirSync(FOLDER).filter((file) => file.endsWith(extension));

async function registerTables(db) {
  for (const file of filesEndingIn(".tsv")) {
    const path = fileURLToPath(new URL(file, FOLDER));
    const [names, types] = readFileSync(path, "utf8")
      .split("\n", 2)
      .map((line) => line.split("\t"));
    const table = db.query("SELECT * FROM file({path:String}, TabSeparated, {structure:String})", {
      params: { path, structure: names.map((name, at) => `${name} ${types[at]}`).join() },
      settings: { input_format_tsv_skip_first_lines: 2, input_format_tsv_detect_header: false },
    });
    await db.register(basename(file, ".tsv"), await table.arrow());
  }
}

const engine = await CheckedEngine.open({ threads: 3 }, registerTables);

describe.each(filesEndingIn(".test"))("%s", (file) => {
  const cases = readCases(file);
  const runs = [
    ["on one thread", { max_threads: 1 }, cases],
    ["on three threads", { max_threads: 3 }, cases],
    ["in small blocks", { max_block_size: 3 }, cases.filter(isSmall)],
  ];

  test.each(runs.filter(([, , chosen]) => chosen.length > 0))("%s", async (_, settings, chosen) => {
    for (const { sql, expected } of chosen) {
      const outcome = await engine.text(sql, { settings }).then(
        (text) => ({ text }),
        ({ code }) => ({ code }),
      );
      expect.soft(outcome, sql).toEqual(expected);
    }
  });
});
