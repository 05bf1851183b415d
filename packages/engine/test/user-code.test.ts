import { describe, expect, test } from "vitest";
import { CheckedEngine } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 3 });
const module = new URL("fixtures/user-code.mjs", import.meta.url);
const NUMERIC = { args: ["Float64"], returns: "Float64" };

describe("defineFunction", () => {
  const define = (definition) => engine.use((db) => db.defineFunction("f", { ...NUMERIC, ...definition }));

  test.each([
    ["by row", { fn: (x) => x * 3 }],
    ["by column", { per: "column", fn: (xs) => xs.map((x) => x * 3) }],
    ["from a module", { module, export: "triple" }],
  ])("%s", async (_, definition) => {
    await define(definition);
    expect(await engine.text("SELECT sum(f(number)) FROM numbers_mt(1000000)")).toBe("1499998500000\n");
    expect(await engine.text("SELECT f(nullIf(number, 1)) FROM numbers(3)")).toBe("0\n\\N\n6\n");
  });

  test("a Nullable argument lets NULL in", async () => {
    await define({ args: ["Nullable(Float64)"], returns: "Nullable(String)", fn: (x) => (x === null ? "none" : null) });
    expect(await engine.text("SELECT f(nullIf(number, 1)) FROM numbers(2)")).toBe("\\N\nnone\n");
  });

  function refuseOdd(x) {
    if (x % 2) throw new RangeError(`${x} is odd`);
    return x;
  }

  test("it is not called for a branch that is not taken", async () => {
    await define({ fn: refuseOdd });
    expect(await engine.text("SELECT if(number % 2, -1, f(number)) FROM numbers(4)")).toBe("0\n-1\n2\n-1\n");
  });

  test("a throw arrives with its message, stack and processor", async () => {
    await define({ fn: refuseOdd });
    const error = await engine.failure("SELECT f(number) FROM numbers(2)");
    expect(error.message).toContain("1 is odd");
    expect(error.stack).toContain("refuseOdd");
    expect(error.processor).toBe("ExpressionTransform");
  });

  test("a free name is refused", async () => {
    const rate = Math.random();
    await expect(define({ fn: (x) => x * rate })).rejects.toThrow(/rate.*module/s);
  });

  test("cancel ends an endless loop, and the engine goes on", async () => {
    await define({
      fn: () => {
        for (;;);
      },
    });
    const error = await engine.failure("SELECT f(1)", { signal: AbortSignal.timeout(300) });
    expect(error.code).toBe("QUERY_WAS_CANCELLED");
    expect(await engine.text("SELECT sum(number) FROM numbers_mt(1000000)")).toBe("499999500000\n");
  });
});

describe("defineAggregate", () => {
  test("inline, with and without keys", async () => {
    await engine.use((db) =>
      db.defineAggregate("mean", {
        ...NUMERIC,
        init: () => ({ sum: 0, count: 0 }),
        add(state, x) {
          state.sum += x;
          state.count++;
        },
        merge: (a, b) => ({ sum: a.sum + b.sum, count: a.count + b.count }),
        finish: ({ sum, count }) => sum / count,
      }),
    );
    expect(await engine.text("SELECT mean(number) FROM numbers_mt(1000000)")).toBe("499999.5\n");
    const groups = "SELECT mean(number) = avg(number) AS agrees FROM numbers_mt(1000000) GROUP BY number % 5000";
    expect(await engine.text(`SELECT count(), sum(agrees) FROM (${groups})`)).toBe("5000\t5000\n");
  });

  test("from a module", async () => {
    const definition = { args: ["String"], returns: "String", module, export: "longest" };
    await engine.use((db) => db.defineAggregate("longest", definition));
    const sql = "SELECT number % 2 AS k, longest(toString(number)) FROM numbers_mt(1000002) GROUP BY k ORDER BY k";
    expect(await engine.text(sql)).toBe("0\t1000000\n1\t1000001\n");
  });

  test("over a window, with a `finish` that uses up its state", async () => {
    await engine.use((db) =>
      db.defineAggregate("joined", {
        args: ["Float64"],
        returns: "String",
        init: () => [],
        add: (state, x) => void state.push(x),
        merge: (a, b) => [...a, ...b],
        finish: (state) => state.splice(0).join(""),
      }),
    );
    const sql = `SELECT joined(number) OVER (PARTITION BY number % 2 ORDER BY number),
      joined(DISTINCT intDiv(number, 2)) FILTER (WHERE number < 4) OVER (ORDER BY number ROWS 2 PRECEDING)
      FROM numbers(5) ORDER BY number`;
    expect(await engine.text(sql)).toBe("0\t0\n1\t0\n02\t01\n13\t01\n024\t1\n");
  });
});

describe("defineTableFunction", () => {
  const define = (definition) => engine.use((db) => db.defineTableFunction("t", definition));

  test("it gets its arguments", async () => {
    await define({
      args: ["String", "UInt8"],
      header: { s: "String" },
      fn: ({ options: [text, times] }) => [[{ s: text.repeat(times) }]],
    });
    expect(await engine.text("SELECT * FROM t('ab', 1 + 1)")).toBe("abab\n");
    expect((await engine.failure("SELECT * FROM t('ab')")).code).toBe("NUMBER_OF_ARGUMENTS_DOESNT_MATCH");
  });

  test("LIMIT stops an endless async one", async () => {
    await define({
      header: { n: "UInt32" },
      async *fn() {
        for (let n = 0; ; n++) yield [{ n: await new Promise((resolve) => setTimeout(resolve, 1, n)) }];
      },
    });
    expect(await engine.text("SELECT n FROM t() LIMIT 3")).toBe("0\n1\n2\n");
  });

  test("a parallel one runs once for each thread", async () => {
    await define({
      header: { part: "UInt8", parts: "UInt8" },
      parallel: true,
      fn: ({ index, count }) => [[{ part: index, parts: count }]],
    });
    expect(await engine.text("SELECT * FROM t() ORDER BY part")).toBe("0\t3\n1\t3\n2\t3\n");
  });
});
