import { PassThrough, Readable, Writable } from "node:stream";
import { sink, transform } from "@millrace/graph";
import { describe, expect, test } from "vitest";
import { readFrom, toReadable, toReadableStream, writeTo } from "../src/index.js";
import {
  collect,
  eventually,
  failure,
  fixture,
  header,
  numbers,
  range,
  sharedExecutor,
  sleep,
  sorted,
  stalled,
} from "./support.js";

const executor = sharedExecutor();
const broken = () => numbers().through(transform(fixture("explode")));

/** Waits until `count` has stopped rising, and returns it. */
async function plateau(count) {
  await eventually(() => expect(count()).toBeGreaterThan(0));
  await sleep(40);
  return count();
}

describe.each([
  ["an async iterable", (items) => items],
  ["a Node stream", (items) => Readable.from(items, { highWaterMark: 1 })],
  ["a web stream", (items) => ReadableStream.from(items)],
])("readFrom %s", (_, wrap) => {
  const read = (generate) => executor.stream(readFrom(wrap(generate()), { header }));

  test("takes rows and batches, in order", async () => {
    const rows = await collect(
      read(async function* () {
        for (const n of range(9000)) yield { n };
        yield* [{ n: [9000, 9001] }, { n: 9002 }, [{ n: 9003 }], { n: 9004 }];
      }),
    );
    expect(rows).toEqual(range(9005));
  });

  test("does not hold rows back for more to come", async () => {
    let resume = () => {};
    const run = read(async function* () {
      yield { n: 0 };
      await new Promise((resolve) => {
        resume = resolve;
      });
      yield { n: 1 };
    });
    expect((await run.pull()).rows()).toEqual([{ n: 0 }]);
    resume();
    expect(await collect(run)).toEqual([1]);
  });

  test("reads only a little ahead, and is closed by a cancel", async () => {
    let made = 0;
    let isClosed = false;
    const run = read(async function* () {
      try {
        for (;;) yield { n: [made++] };
      } finally {
        isClosed = true;
      }
    });
    await run.pull();
    expect(await plateau(() => made)).toBeLessThan(10);
    await run.cancel();
    await eventually(() => expect(isClosed).toBe(true));
  });

  test("fails the run with its error", async () => {
    const run = read(async function* () {
      yield { n: 0 };
      throw new Error("Line down");
    });
    await expect(collect(run)).rejects.toThrow("Line down\nWhile executing ReadFrom");
  });
});

describe("readFrom", () => {
  test("gathers an array's rows, and refuses what is not iterable", async () => {
    const run = executor.pull(
      readFrom(
        range(100).map((n) => ({ n })),
        { header },
      ),
    );
    expect(await collect(run)).toEqual(range(100));
    expect(run.profile.processors[0].jobs).toBeLessThan(50);
    expect(() => readFrom({}, { header })).toThrow("needs an iterable");
  });

  test("a failed run ends streams that are waiting for data", async () => {
    const node = new PassThrough({ objectMode: true });
    node.write({ n: 1 });
    let isCancelled = false;
    const web = new ReadableStream({
      start: (it) => it.enqueue({ n: 1 }),
      cancel() {
        isCancelled = true;
      },
    });
    for (const input of [node, web]) {
      await expect(executor.run(readFrom(input, { header }).to(sink(fixture("explode"))))).rejects.toThrow(
        "Out of luck",
      );
    }
    expect([node.destroyed, isCancelled]).toEqual([true, true]);
  });

  test.each([
    [new Error("Early"), "Early"],
    [undefined, "Premature close"],
  ])("a stream destroyed with %s fails the run", async (error, message) => {
    const input = new PassThrough({ objectMode: true });
    const pipe = readFrom(input, { header });
    input.destroy(error);
    await sleep(1);
    await expect(collect(executor.stream(pipe))).rejects.toThrow(message);
  });
});

describe.each([
  [
    "toReadable",
    toReadable,
    (stream) => {
      stream.read();
      return () => stream.destroy();
    },
  ],
  [
    "toReadableStream",
    toReadableStream,
    (stream) => {
      const reader = stream.getReader();
      void reader.read().then(() => reader.read());
      return () => reader.cancel();
    },
  ],
])("%s", (_, adapt, beginReading) => {
  test("gives the batches, or the error", async () => {
    expect(await collect(adapt(executor.stream(numbers(50))))).toEqual(range(50));
    await expect(collect(adapt(executor.stream(broken())))).rejects.toMatchObject(failure("UNLUCKY"));
  });

  test.each([
    ["busy", numbers],
    ["waiting", stalled],
  ])("holds a %s run back, and cancels it when dropped", async (_, pipe) => {
    const run = executor.stream(pipe());
    const drop = beginReading(adapt(run));
    expect(await plateau(() => run.progress.rowsRead)).toBeLessThan(10);
    drop();
    await eventually(() => expect(run.profile).toBeDefined());
  });
});

describe.each([
  [
    "a Node stream",
    (write, log) => {
      const stream = new Writable({
        objectMode: true,
        highWaterMark: 2,
        write: (batch, _, done) => void write(batch).then(() => done(), done),
        final: (done) => setTimeout(() => done(void log.push("ended")), 5),
      });
      stream.on("error", ({ code }) => log.push(code));
      return { stream, fail: (error) => stream.destroy(error) };
    },
  ],
  [
    "a web stream",
    (write, log) => {
      let controller: WritableStreamDefaultController;
      const stream = new WritableStream({
        start(it) {
          controller = it;
        },
        write,
        close: () => sleep(5).then(() => log.push("ended")),
        abort: ({ code }) => log.push(code),
      });
      return { stream, fail: (error) => controller.error(error) };
    },
  ],
])("writeTo %s", (_, create) => {
  test("writes every stream, and waits for the end", async () => {
    const log = [];
    const { stream } = create(async (batch) => log.push(...batch.columns.n), log);
    await executor.run(numbers(100, 12).to(writeTo(stream)));
    expect(log.pop()).toBe("ended");
    expect(sorted(log)).toEqual(range(100));
  });

  test("holds the source back", async () => {
    let made = 0;
    const counted = numbers().through(transform((batch) => ++made && batch, { placement: "caller" }));
    const aborter = new AbortController();
    const run = executor.run(counted.to(writeTo(create(() => new Promise(() => {}), []).stream)), {
      signal: aborter.signal,
    });
    expect(await plateau(() => made)).toBeLessThan(5);
    aborter.abort();
    await expect(run).rejects.toMatchObject(failure("QUERY_WAS_CANCELLED"));
  });

  test("a failed write fails the run", async () => {
    const { stream } = create(() => Promise.reject(new Error("Disk full")), []);
    await expect(executor.run(numbers().to(writeTo(stream)))).rejects.toThrow("Disk full\nWhile executing WriteTo");
  });

  test("its failure ends a run that is waiting for data", async () => {
    const { stream, fail } = create(async () => setTimeout(fail, 5, new Error("Gone")), []);
    await expect(executor.run(stalled().to(writeTo(stream)))).rejects.toThrow("Gone");
  });

  test("a failed run aborts it", async () => {
    const log = [];
    await expect(executor.run(broken().to(writeTo(create(async () => {}, log).stream)))).rejects.toThrow("Out of luck");
    await eventually(() => expect(log).toEqual(["ABORTED"]));
  });
});

test("writeTo refuses a byte stream, and one that somebody else ends", async () => {
  expect(() => writeTo(new PassThrough())).toThrow("object mode");
  const stream = new PassThrough({ objectMode: true });
  stream.once("data", () => stream.end());
  await expect(executor.run(stalled().to(writeTo(stream)))).rejects.toMatchObject(
    failure("INVALID_STATE", "ended before"),
  );
});
