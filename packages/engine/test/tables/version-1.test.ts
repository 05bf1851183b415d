// The answers are ClickHouse's, after the statements of version-1.sql.
import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { newFolder, open } from "./support.js";

const fixture = (name) => new URL(`../fixtures/${name}`, import.meta.url);
const ANSWERS = JSON.parse(readFileSync(fixture("version-1-answers.json"), "utf8"));

test("a database of format version 1 opens with every type, and can be written again", async () => {
  const path = newFolder();
  cpSync(fixture("version-1"), path, { recursive: true });
  const db = await open({ path });
  for (const change of ["", "OPTIMIZE TABLE every_type"]) {
    await db.exec(change);
    for (const [sql, text] of Object.entries(ANSWERS)) expect(await db.query(sql).text(), sql).toBe(text);
  }
  await db.exec(
    "ALTER TABLE other.`parts/../é` DROP PARTITION (-5, '2024-01-02', 'é', '11111111-2222-3333-4444-555555555555', 'y', 1.25)",
  );
  expect(await db.query("SELECT n FROM other.`parts/../é`").text()).toBe("0\n");
});
