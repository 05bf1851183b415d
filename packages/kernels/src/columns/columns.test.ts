import { toHeader } from "@millrace/chunk";
import { Account, Heap, readBatch, writeBatch } from "@millrace/chunk/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { concatRows, gatherRows, kernelsOf, stringsModule } from "../internal.js";

const account = Account.open(Heap.create(2 ** 32));
const { heap } = account;
account.allocate(3 * 2 ** 30);

const header = toHeader({
  a: "UInt8",
  b: "Nullable(Int16)",
  c: "Float32",
  d: "Float64",
  e: "Nullable(String)",
  f: "Array(Tuple(Array(UInt8), Nullable(String)))",
});
const text = fc.string({ unit: fc.constantFrom("a", "b", "\0", "é"), maxLength: 40, size: "max" });
const row = fc.record({
  a: fc.nat(255),
  b: fc.option(fc.nat(999)),
  c: fc.float(),
  d: fc.double(),
  e: fc.option(text),
  f: fc.array(fc.tuple(fc.array(fc.nat(255)), fc.option(text)), { maxLength: 3 }),
});
const read = (rows) => readBatch(heap, header, rows).rows();

test("gather picks the rows at its indexes", () => {
  const property = fc.property(fc.array(row, { minLength: 1 }), fc.array(fc.nat()), (rows, picks) => {
    const indexes = picks.map((pick) => pick % rows.length);
    const address = account.temporary(4 * indexes.length);
    heap.u32.set(indexes, address >>> 2);
    const gathered = gatherRows(account, writeBatch(account, header, rows).columns, address, indexes.length);
    expect(read(gathered)).toEqual(indexes.map((index) => rows[index]));
    account.sweep();
  });
  fc.assert(property);
});

test("concat joins its parts, and shares no block with them", () => {
  const property = fc.property(fc.array(fc.array(row), { minLength: 1 }), (parts) => {
    const sources = parts.map((rows) => writeBatch(account, header, rows));
    const joined = concatRows(account, sources);
    for (const block of sources.flatMap((source) => source.columns[4].owners)) heap.u8.fill(0, block + 16, block + 48);
    expect(read(joined)).toEqual(parts.flat());
    account.sweep();
  });
  fc.assert(property);
});

test("strings compare as their bytes do", () => {
  const { compare, equal } = kernelsOf(stringsModule, heap);
  const property = fc.property(text, text, text, (stem, left, right) => {
    const pair = [stem + left.slice(0, 2), stem + right.slice(0, 2)];
    const [{ values }] = writeBatch(account, toHeader({ s: "String" }), { s: pair }).columns;
    const expected = Buffer.compare(Buffer.from(pair[0]), Buffer.from(pair[1]));
    expect(Math.sign(compare(values, values + 16))).toBe(expected);
    expect(equal(values, values + 16)).toBe(expected === 0 ? 1 : 0);
    account.sweep();
  });
  fc.assert(property, { numRuns: 1000 });
});
