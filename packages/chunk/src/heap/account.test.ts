import fc from "fast-check";
import { expect, test } from "vitest";
import { Account } from "./account.js";
import { Heap } from "./heap.js";
import { WRITE_SLACK } from "./layout.js";

const MIB = 2 ** 20;

test("blocks never overlap, and closing the accounts leaves one free span", () => {
  const heap = Heap.create(64 * MIB);
  const size = fc.oneof(fc.nat(300), fc.nat(100_000), fc.nat(5 * MIB));
  const step = fc.record({ owner: fc.nat(1), bytes: size, free: fc.option(fc.nat(), { freq: 2 }) });
  const property = fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
    const accounts = [Account.open(heap), Account.open(heap)];
    const live = [];
    for (const { owner, bytes, free } of steps) {
      if (free !== null && live.length > 0) accounts[owner].release(live.splice(free % live.length, 1)[0].start);
      if (heap.usedBytes > 24 * MIB) continue;
      const start = accounts[owner].allocate(bytes);
      const end = start + bytes + WRITE_SLACK;
      expect(start % 64).toBe(0);
      expect(live.filter((other) => start < other.end && other.start < end)).toEqual([]);
      heap.u8.fill(0xff, end - WRITE_SLACK, end);
      live.push({ start, end });
    }
    const referenced = accounts[0].close() + accounts[1].close();
    expect(referenced > 0).toBe(live.length > 0);
    expect(heap.usedBytes).toBe(0);
    const whole = Account.open(heap);
    whole.allocate(62 * MIB);
    whole.close();
  });
  fc.assert(property);
});

test("the block freed last is the next one handed out", () => {
  const account = Account.open(Heap.create(64 * MIB));
  const blocks = [account.allocate(5000), account.allocate(5000)];
  for (const block of blocks) account.release(block);
  expect(account.allocate(4990)).toBe(blocks[1]);
});

test("a block releases what it keeps, however long the chain", () => {
  const account = Account.open(Heap.create(64 * MIB));
  let head = 0;
  for (let i = 0; i < 100_000; i++) {
    const block = account.allocate(4);
    account.heap.u32[block >>> 2] = head;
    account.keep(block, block, 1);
    head = block;
  }
  account.release(head);
  expect(account.close()).toBe(0);
});

test("freeing twice is caught", () => {
  const account = Account.open(Heap.create(64 * MIB));
  const block = account.allocate(10);
  account.release(block);
  expect(() => account.release(block)).toThrow(/freed twice/);
});

test("a request that does not fit is an error, and the heap carries on", () => {
  const account = Account.open(Heap.create(8 * MIB));
  for (const bytes of [7 * MIB, 2 ** 40]) {
    expect(() => account.allocate(bytes)).toThrow(expect.objectContaining({ code: "MEMORY_LIMIT_EXCEEDED" }));
  }
  expect(account.allocate(5 * MIB)).toBeGreaterThan(0);
});

test("what one account has claimed, no other can take", () => {
  const heap = Heap.create(64 * MIB);
  const [modest, greedy] = [Account.open(heap), Account.open(heap)];
  modest.claim(20 * MIB);
  expect(() => {
    for (;;) greedy.allocate(MIB);
  }).toThrow(expect.objectContaining({ code: "MEMORY_LIMIT_EXCEEDED" }));
  expect(modest.allocate(19 * MIB)).toBeGreaterThan(0);
  for (const account of [modest, greedy]) account.close();
  expect(heap.allocator.unclaimedBytes).toBe(Heap.create(64 * MIB).allocator.unclaimedBytes);
});

test("a retired heap's memory is used again, empty", () => {
  const first = Heap.create(9 * MIB);
  Account.open(first).allocate(MIB);
  first.retire();
  const second = Heap.create(9 * MIB);
  expect(second.memory).toBe(first.memory);
  expect(second.usedBytes).toBe(0);
});
