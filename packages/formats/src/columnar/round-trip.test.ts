import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MillraceError, toHeader, typeName } from "@millrace/chunk";
import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { BatchSource, heap, pipeOf, rowsOf } from "../../../../test-support/pipelines.js";
import { anyTable } from "../../../../test-support/random-tables.js";
import { bytesOfChunk, FORMAT_PROCESSORS, findOutputFormat, openFile } from "../index.js";

const folder = mkdtempSync(join(tmpdir(), "columnar-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function write(format, header, batches) {
  const loader = new CodeLoader([...EXECUTOR_PROCESSORS, ...FORMAT_PROCESSORS, BatchSource]);
  const reader = new ChunkReader(
    stepDriver(heap, loader),
    findOutputFormat(format).addTo(pipeOf(header, [batches]), {}, (it) => it),
  );
  const parts = [findOutputFormat(format).prefix(toHeader(header), {})];
  for await (const part of reader.readAll(bytesOfChunk)) parts.push(part);
  return Buffer.concat(parts);
}

async function read(format, bytes, maxBlockRows = 7) {
  const path = join(folder, "data");
  writeFileSync(path, bytes);
  const { header, read } = await openFile(path, { heap, format });
  const pipe = read({ columns: header.map((_, i) => i), streams: 2, maxBlockRows, isSequenced: true });
  return {
    types: header.map(({ type }) => typeName(type)),
    rows: await rowsOf(pipe.mergeInOrder(), FORMAT_PROCESSORS),
  };
}

describe.each(["Arrow", "ArrowStream", "Native"])("%s", (format) => {
  test("gives back every type and value", () =>
    fc.assert(
      fc.asyncProperty(anyTable, async ({ header, batches }) => {
        expect(await read(format, await write(format, header, batches))).toEqual({
          types: header.map(({ type }) => typeName(type)),
          rows: await rowsOf(pipeOf(header, [batches])),
        });
      }),
      { numRuns: 50 },
    ));

  test("reads a large batch in parts", async () => {
    const rows = Array.from({ length: 40_000 }, (_, i) => ({
      a: i % 3 ? [`text ${i}`, null] : [],
      b: i % 7 ? i % 2 === 0 : null,
    }));
    const bytes = await write(format, { a: "Array(Nullable(String))", b: "Nullable(Bool)" }, [rows]);
    expect(JSON.stringify((await read(format, bytes, 65_536)).rows)).toBe(JSON.stringify(rows));
  });

  test("reads a damaged file or refuses it, and frees all memory", async () => {
    const rows = [
      { s: "a string of some length", m: new Map([["k", [1, 2]]]), d: 1.5 },
      { s: null, m: new Map(), d: 2 },
    ];
    const sound = await write(format, { s: "Nullable(String)", m: "Map(String, Array(Int16))", d: "Decimal(9, 2)" }, [
      rows,
      rows,
    ]);
    const before = heap.usedBytes;
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 2, 8, 127, 128, 255)), {
      minLength: 1,
      maxLength: 3,
    });
    for (const edit of fc.sample(edits, { seed: 1, numRuns: 250 })) {
      const bytes = Buffer.from(sound);
      for (const [at, byte] of edit) bytes[at % bytes.length] = byte;
      await read(format, bytes).catch((error) => {
        expect(error).toBeInstanceOf(MillraceError);
        expect(error.code).not.toBe("LOGICAL_ERROR");
      });
    }
    await expect(read(format, sound.subarray(0, -11))).rejects.toMatchObject({ code: "INCORRECT_DATA" });
    expect(heap.usedBytes).toBe(before);
  });

  test("refuses types that nest too deeply", async () => {
    let type = { kind: "UInt8", nullable: false };
    for (let i = 0; i < 150; i++) type = { kind: "Array", nullable: false, element: type };
    await expect(read(format, await write(format, [{ name: "a", type }], []))).rejects.toThrow(/more than 100 deep/);
  });
});
