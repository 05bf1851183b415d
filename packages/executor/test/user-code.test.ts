import { Pipe, processor, sink, source, transform } from "@millrace/graph";
import { describe, expect, test } from "vitest";
import {
  collect,
  discard,
  eventually,
  failure,
  fixture,
  header,
  listen,
  numbers,
  range,
  sharedExecutor,
  sorted,
} from "./support.js";

const executor = sharedExecutor();
const rowsOf = (pipe) => collect(executor.stream(pipe));
const from = (code, settings) => Pipe.from(source(code, { header, ...settings }));

async function sizesOf(pipe) {
  const sizes = [];
  for await (const { rowCount } of executor.stream(pipe)) sizes.push(rowCount);
  return sizes;
}

describe("source", () => {
  test.each([
    ["columns", () => ({ n: Uint32Array.of(1, 2) })],
    ["rows", () => [{ n: 1 }, { n: 2 }]],
    ["a promise", async () => ({ n: [1, 2] })],
    ["an array of batches", () => [{ n: [1] }, [], [{ n: 2 }]]],
    ["a set of batches", () => new Set([{ n: [1] }, { n: [2] }])],
    ["a promise of a web stream", async () => ReadableStream.from([{ n: [1] }, { n: [2] }])],
    [
      "an async generator",
      async function* () {
        for (const n of [1, 2]) yield await new Promise((done) => setTimeout(done, 1, [{ n }]));
      },
    ],
    [
      "an iterable instance",
      class {
        *[Symbol.iterator]() {
          yield { n: [1, 2] };
        }
      },
    ],
  ])("may give %s", async (_, code) => {
    expect(await rowsOf(from(code))).toEqual([1, 2]);
  });

  test("may give a Batch", async () => {
    for await (const batch of executor.stream(numbers(1))) {
      expect(await rowsOf(from(() => batch, { placement: "caller" }))).toEqual([0]);
    }
  });

  test("has a big batch split", async () => {
    const pipe = from(() => ({ n: new Uint32Array(150_000).map((_, i) => i) }));
    expect(await sizesOf(pipe)).toEqual([65_536, 65_536, 18_928]);
    expect((await rowsOf(pipe)).every((n, i) => n === i)).toBe(true);
  });

  test.each([
    [() => {}, "TYPE_MISMATCH"],
    [() => ({ m: [1] }), "NOT_FOUND_COLUMN_IN_BLOCK"],
    [() => ({ n: [-1] }), "TYPE_MISMATCH"],
    [
      function* () {
        yield;
      },
      "TYPE_MISMATCH",
    ],
  ])("is refused: %s", async (code, name) => {
    await expect(rowsOf(from(code))).rejects.toMatchObject(failure(name, "While executing Source"));
  });

  describe.each([
    [
      "sync",
      function* ({ options, signal }) {
        try {
          for (;;) yield { n: [1] };
        } finally {
          const it = new BroadcastChannel(options);
          it.postMessage(signal.aborted);
          it.close();
        }
      },
    ],
    [
      "async",
      async function* ({ options, signal }) {
        try {
          for (;;) yield { n: [1] };
        } finally {
          const it = new BroadcastChannel(options);
          it.postMessage(signal.aborted);
          it.close();
        }
      },
    ],
  ])("a %s generator is closed", (_, code) => {
    test.each([
      ["an early end", (pipe) => rowsOf(pipe.throughAll(processor(fixture("Take"), { ...pipe.ports(1), options: 1 })))],
      [
        "a cancel",
        async (pipe) => {
          for await (const _ of executor.stream(pipe)) break;
        },
      ],
      ["an error", (pipe) => executor.run(pipe.to(sink(fixture("explode")))).catch(() => {})],
    ])("by %s", async (_, run) => {
      const { name, heard } = listen();
      await run(from(code, { options: name }));
      await eventually(() => expect(heard).toEqual([true]));
    });
  });
});

describe("transform", () => {
  test("changes the header, and gets its options and position", async () => {
    const label = transform(
      ({ columns }, { options, index, count }) => ({ s: [`${options}${columns.n[0]} ${index}/${count}`] }),
      { header: { s: "String" }, options: "n" },
    );
    expect(await rowsOf(numbers(2, 2).through(label).concat())).toEqual(["n0 0/2", "n1 1/2"]);
  });

  test("may be async, and give nothing", async () => {
    const odd = transform(async (batch) => ((await batch.columns.n[0]) % 2 ? batch : null));
    expect(await rowsOf(numbers(6).through(odd))).toEqual([1, 3, 5]);
  });

  test("a class has an instance for each stream, even an empty one, and flushes it", async () => {
    class Sum {
      constructor({ options }) {
        this.sum = options;
      }
      transform({ columns }) {
        this.sum += columns.n[0];
      }
      async flush() {
        return [{ n: this.sum }];
      }
    }
    expect(sorted(await rowsOf(numbers(10, 2).through(transform(Sum, { options: 100 }))))).toEqual([120, 125]);
    expect(await rowsOf(numbers(0).through(transform(Sum, { options: 100 })))).toEqual([100]);
  });

  test("has big results and big final rows split", async () => {
    class Grow {
      transform = () => ({ n: new Uint32Array(131_072) });
      flush = () => ({ n: new Uint32Array(65_537) });
    }
    expect(await sizesOf(numbers(1).through(transform(Grow)))).toEqual([65_536, 65_536, 65_536, 1]);
  });

  test("gets a private copy unless it borrows", async () => {
    const isShared = ({ columns }) => ({ n: [Number(columns.n.buffer instanceof SharedArrayBuffer)] });
    expect(await rowsOf(numbers(1).through(transform(isShared)))).toEqual([0]);
    expect(await rowsOf(numbers(1).through(transform(isShared, { borrow: true })))).toEqual([1]);
    expect(await rowsOf(numbers(50).through(transform((batch) => batch, { borrow: true })))).toEqual(range(50));
  });

  test.each([
    [async () => JSON.parse("{"), { borrow: true }, "must not return a promise"],
    [class {}, {}, "no method named transform"],
    [fixture("notCode"), {}, "a function or a class, not number"],
    [fixture("absent"), {}, "has no export named absent"],
  ])("is refused: %s", async (code, settings, message) => {
    await expect(rowsOf(numbers(1).through(transform(code, settings)))).rejects.toMatchObject(
      failure("BAD_ARGUMENTS", message),
    );
  });

  test("inline code can import, and a missing module fails the run", async () => {
    const code = new Function("return async () => ({ n: [(await import('node:path')).sep.length] })")();
    expect(await rowsOf(numbers(1).through(transform(code)))).toEqual([1]);
    await expect(rowsOf(numbers(1).through(transform(fixture("any", "absent"))))).rejects.toMatchObject(
      failure("ERR_MODULE_NOT_FOUND", "absent.mjs"),
    );
  });
});

describe("sink", () => {
  test("waits for each write, and then for finish", async () => {
    class Recorder {
      log = [];
      constructor({ options }) {
        this.channel = new BroadcastChannel(options);
      }
      async write({ columns }) {
        this.log.push(columns.n[0]);
        await new Promise((resolve) => setTimeout(resolve, 1));
        this.log.push("written");
      }
      async finish() {
        this.channel.postMessage(await this.log);
        this.channel.close();
      }
    }
    const { name, heard } = listen();
    await executor.run(numbers(2).to(sink(Recorder, { options: name })));
    await eventually(() => expect(heard).toEqual([[0, "written", 1, "written"]]));
  });

  test("either finishes or has its signal aborted", async () => {
    const calls = [];
    class Watcher {
      constructor({ signal }) {
        signal.addEventListener("abort", () => calls.push("abort"));
      }
      write() {}
      finish() {
        calls.push("finish");
      }
    }
    const watcher = sink(Watcher, { placement: "caller" });
    await executor.run(numbers(1).to(watcher));
    await expect(executor.run(numbers().to(watcher), { limits: { maxRowsToRead: 5 } })).rejects.toThrow("limit");
    expect(calls).toEqual(["finish", "abort"]);
  });
});

describe("a throw reaches the caller", () => {
  const explode = fixture("explode");
  test.each([
    ["source", () => from(explode).to(discard)],
    [
      "transform",
      () =>
        numbers()
          .through(transform(explode))
          .through(transform((batch) => batch))
          .to(discard),
    ],
    ["sink", () => numbers().to(sink(explode))],
  ])("from a %s, with its message, stack, cause and processor", async (_, pipeline) => {
    await expect(executor.run(pipeline())).rejects.toMatchObject({
      name: "RangeError",
      code: "UNLUCKY",
      message: "Out of luck\nWhile executing explode",
      processor: "explode",
      stack: expect.stringMatching(/explode \(.*processors\.mjs:\d+/),
      cause: { message: "No dice" },
    });
  });

  test.each([source, transform, sink])("from a rejection in %o", async (kind) => {
    const made = kind(() => Promise.reject("no"), { header, name: "Mine" });
    const pipe = kind === source ? Pipe.from(made) : kind === transform ? numbers().through(made) : numbers();
    await expect(executor.run(pipe.to(kind === sink ? made : discard))).rejects.toMatchObject({
      code: "STD_EXCEPTION",
      message: "no\nWhile executing Mine",
    });
  });
});

test("bad definitions are refused at once", () => {
  expect(() => source(() => [])).toThrow("needs a header");
  expect(() => sink(() => {}, { placement: "movable" })).toThrow("placement must be");
  expect(() => transform((batch) => executor && batch)).toThrow("`executor`");
});
