import { expect, test } from "vitest";
import { Runtime } from "../machine/runtime.js";
import { bundle } from "./bundle.js";
import { rewrite } from "./rewriter.js";

const PROGRAM = `
var Cell = class {
  constructor(words, index) { this.words = words; this.index = index; }
  get value() { return Atomics.load(this.words, this.index); }
  bump(by = 1) { return Atomics.add(this.words, this.index, by); }
};
var Twice = class extends Cell { bump() { super.bump(); return super.bump(10); } };
var Inert = class extends Cell { bump() { return -1; } };
var Caller = class { call(action, cell) { return action(cell); } };
function apply(action, cell) { return new Caller().call(action, cell); }
function main(words) {
  const cells = [new Cell(words, 0), new Twice(words, 1), new Inert(words, 2)];
  const before = cells.map((cell) => apply((it) => it.bump(), cell));
  const { value, index } = cells.find((cell) => cell.value > 1);
  words[3] = cells[0].bump.call(cells[0], 5);
  try {
    return [before, value, index, cells.some((cell) => cell.value > 0), cells.every((cell) => cell.value > 6)];
  } finally {
    cells[2].value;
  }
}
return main;`;

test("a twin yields exactly the atomic operations that the original performs, and gives its result", () => {
  const performed = [];
  const perform = (operation, words, ...args) => {
    performed.push([operation, args[0]]);
    return Atomics[operation](words, ...args);
  };
  const recording = { load: (...args) => perform("load", ...args), add: (...args) => perform("add", ...args) };
  const expectedWords = new Int32Array(4);
  const expected = new Function("Atomics", PROGRAM)(recording)(expectedWords);
  const expectedSteps = performed.splice(0);

  const words = new Int32Array(4);
  const steps = new Function("$", rewrite(PROGRAM))(new Runtime()).steps(words);
  let next = steps.next();
  while (!next.done) next = steps.next(perform(next.value.operation, words, next.value.word, next.value.first));

  expect(expectedSteps).toHaveLength(10);
  expect([next.value, words, performed]).toEqual([expected, expectedWords, expectedSteps]);
});

test("a patch that no longer applies is an error", async () => {
  const patch = { file: "packages/port/src/input-end.ts", find: "no such text", replacement: "" };
  await expect(bundle("simulation/subject.ts", patch)).rejects.toThrow("no longer applies");
});
