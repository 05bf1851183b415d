import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withScratchFolder } from "../folders.js";
import { repeatRows } from "./data.js";

test("repeating a CSV file keeps one header", () =>
  withScratchFolder(join(tmpdir(), "millrace-bench-"), async (folder) => {
    const [source, target] = [join(folder, "source.csv"), join(folder, "target.csv")];
    writeFileSync(source, "café,b\n1,2\n3,4\n");
    await repeatRows(source, target, 3);
    expect(readFileSync(target, "utf8")).toBe(`café,b\n${"1,2\n3,4\n".repeat(3)}`);
  }));
