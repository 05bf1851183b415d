import { toHeader } from "@millrace/chunk";
import { expect, test } from "vitest";
import { PipelineBuilder } from "./builder.js";
import { Pipe } from "./pipe.js";

const A = toHeader({ a: "UInt8" });
const B = toHeader({ a: "String" });
const spec = (name, inputs, outputs) => ({ name, inputs, outputs, placement: "pinned" });
const from = (streams = 1, header = A) => Pipe.from(() => spec("Source", [], [header]), streams);
const pass = ({ header }) => spec("Pass", [header], [header]);
const end = ({ header }) => spec("End", [header], []);
const names = ({ processors }) => processors.map(({ name }) => name).join(" ");
const withTotals = () => Pipe.join([from(), from(1, B)], (_, [a, b]) => ({ main: a.main, totals: b.main[0] }));

test("a pipeline lists its processors in order, and keeps each stream's pinned ones together", () => {
  const pipeline = from(2).through(pass).to(end);
  expect(names(pipeline)).toBe("Source Source Pass Pass End End");
  expect(pipeline.processors.map(({ affinity }) => affinity)).toEqual([0, 1, 0, 1, 0, 1]);
  expect(pipeline.links.map(({ from, to }) => `${from.node}>${to.node}`)).toEqual(["0>2", "1>3", "2>4", "3>5"]);
});

test("a pipe can be built on twice", () => {
  const pipe = from();
  expect([names(pipe.through(pass).to(end)), names(pipe.to(end))]).toEqual(["Source Pass End", "Source End"]);
});

test("threads follow the widest point, up to the cap", () => {
  const pipe = from(2).resize(5).resize(1);
  expect([pipe.threads, pipe.limitThreads(3).limitThreads(4).to(end).threads]).toEqual([5, 3]);
});

test("a tag claims only the processors since the last one, by stage", () => {
  const pipe = from().tag({ id: 1, name: "Read" }).resize(2).through(pass).tag({ id: 2, name: "Map" });
  expect(pipe.processors.map(({ step }) => `${step.name}${step.stage}`)).toEqual(["Read0", "Map0", "Map1", "Map1"]);
});

test("totals go through transforms that take them, and a sink drops them", () => {
  expect(names(withTotals().through(pass))).toBe("Source Source Pass Pass");
  const mainOnly = withTotals().through((stream) => (stream.role === "main" ? pass(stream) : undefined));
  expect(names(mainOnly.to(end))).toBe("Source Source Pass NullSink End");
});

test.each([
  ["no streams", () => from(0), "1 or more, not 0"],
  ["a fraction of a stream", () => from().resize(1.5), "not 1.5"],
  ["streams that differ", () => Pipe.unite([from(), from(1, B)]), "(a UInt8) and (a String)"],
  ["two totals", () => Pipe.unite([withTotals(), withTotals()]), "both have totals"],
  ["a pipe united with itself", () => Pipe.unite(Array(2).fill(from())), "in one pipeline twice"],
  ["too few inputs", () => from(2).throughAll(spec("One", [A], [A])), "One needs 1 input"],
  [
    "a header mismatch",
    () => from().to(() => spec("End", [B], [])),
    "output 0 of Source (a UInt8) to input 0 of End (a String)",
  ],
  ["a sink with an output", () => from().to(pass), "Nothing is connected to output 0 of Pass"],
])("%s is refused", (_, build, message) => {
  expect(build).toThrow(message);
});

test("the builder wants every port connected once, inside the pipeline", () => {
  const builder = new PipelineBuilder();
  const [output] = builder.add(spec("Source", [], [A])).outputs;
  const { inputs } = builder.add(spec("End", [A, A], []));
  builder.connect(output, inputs[0]);
  expect(() => builder.connect(output, inputs[1])).toThrow("output 0 of Source twice");
  expect(() => builder.build()).toThrow("Nothing is connected to input 1 of End");
  builder.connect(new PipelineBuilder().add(spec("Stranger", [], [A])).outputs[0], inputs[1]);
  expect(() => builder.build()).toThrow("outside the pipeline, to output 0 of Stranger");
});
