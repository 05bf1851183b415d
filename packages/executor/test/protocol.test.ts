import { Pipe, PipelineBuilder, Processor, processor, sink, transform } from "@millrace/graph";
import { describe, expect, test } from "vitest";
import { collect, discard, failure, fixture, header, numbers, range, sharedExecutor } from "./support.js";

const executor = sharedExecutor();
const from = (name, options) => Pipe.from(() => processor(fixture(name), { outputs: [header], options }));

describe.each(["stream", "pull"])("%s", (mode) => {
  const rowsOf = (pipe) => collect(executor[mode](pipe));

  test("a user's processor ends an endless source", async () => {
    const pipe = numbers();
    expect(await rowsOf(pipe.throughAll(processor(fixture("Take"), { ...pipe.ports(1), options: 3 })))).toEqual([
      0, 1, 2,
    ]);
  });

  test("an added processor expands in its turn, within its parent's step", async () => {
    const run = executor[mode](from("Nested", { depth: 4 }).tag({ id: 7, name: "Nest" }).resize(2).resize(1));
    expect((await collect(run)).toSorted()).toEqual(range(5));
    const nested = run.profile.processors.filter(({ name }) => name === "Nested");
    expect(nested.map(({ parent }) => parent)).toEqual([undefined, ...nested.slice(0, -1).map(({ id }) => id)]);
    expect(nested.map(({ step }) => step.id)).toEqual([7, 7, 7, 7, 7]);
  });

  test("an expansion adds ports to a processor that an earlier one added", async () => {
    expect(await rowsOf(from("Feeder", 20))).toEqual(range(20));
  });

  test.each([
    ["Async", "Async before its first `work`"],
    ["Finished", "Finished with a port still open"],
    ["use a port in work", "used a port in `work`"],
    ["push twice", "already holds data"],
    ["ExpandPipeline", "without `expandPipeline`"],
    ["Done", "'Done', which is not a status"],
  ])("%s is a protocol error that names the processor", async (fault, message) => {
    await expect(rowsOf(from("Faulty", fault))).rejects.toMatchObject({
      ...failure("LOGICAL_ERROR", message),
      processor: "Faulty",
    });
  });

  test("a throw in prepare fails the run", async () => {
    await expect(rowsOf(from("Faulty", "throw"))).rejects.toThrow("Bad prepare\nWhile executing Faulty");
  });

  test("a stuck pipeline is reported with its graph", async () => {
    const error = await rowsOf(from("Faulty", "NeedData")).catch((error) => error);
    expect(error.message).toMatch(/^Pipeline stuck\ndigraph \{/);
    expect(error.message).toContain('n0 [label="Faulty (0 jobs, NeedData)"];');
    expect(error.message).toContain('n0 -> n3 [label="0 → 0 IS_NEEDED"];');
  });

  test("an error that nobody pulls does not fail the run", async () => {
    const pipe = Pipe.unite([numbers(1), numbers(1).through(transform(fixture("explode")))]);
    expect(await rowsOf(pipe.throughAll(processor(fixture("Take"), { ...pipe.ports(1), options: 1 })))).toEqual([0]);
  });
});

test.each([0, 1])("onUpdatePorts reaches a busy processor pinned to worker %i", async (affinity) => {
  const builder = new PipelineBuilder();
  const [output] = numbers().addTo(builder).main;
  builder.connect(output, builder.add({ ...processor(fixture("Sleeper"), { inputs: [header] }), affinity }).inputs[0]);
  const { processors } = await executor.run(builder.build());
  expect(processors[1]).toMatchObject({ name: "Sleeper", jobs: 2 });
});

test("an inline subclass runs on the caller, and elsewhere must be a module", async () => {
  const calls = [];
  class Empty extends Processor {
    prepare = () => this.finish();
    dispose = () => calls.push(this.options());
  }
  const settings = { outputs: [header], options: () => "disposed" };
  await executor.run(Pipe.from(() => processor(Empty, { ...settings, placement: "caller" })).to(discard));
  expect(calls).toEqual(["disposed"]);
  expect(() => processor(Empty, settings)).toThrow("Export it from a module");
});

test("options that cannot be cloned are refused", async () => {
  const run = executor.run(numbers(1).to(sink(() => {}, { options: () => {} })));
  await expect(run).rejects.toMatchObject(failure("BAD_ARGUMENTS", "cannot go to another thread"));
});
