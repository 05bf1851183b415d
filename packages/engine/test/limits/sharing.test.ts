import { afterAll, expect, test } from "vitest";
import { connect } from "../../src/index.js";

const db = await connect({ threads: 2, memoryLimit: 24 << 20 });
afterAll(() => db.close());
const ENDLESS = "SELECT number, toString(number) FROM system.numbers_mt";

test("queries that would not fit together wait their turn, and one that cannot fit harms none", async () => {
  const grouping = "SELECT count() FROM (SELECT toString(number) k FROM numbers_mt(100000) GROUP BY k)";
  const answers = Array.from({ length: 6 }, () => db.query(grouping).text());
  await expect(db.query("SELECT number, count() OVER () FROM system.numbers_mt").text()).rejects.toMatchObject({
    code: "MEMORY_LIMIT_EXCEEDED",
    message: expect.stringMatching(/24\.00 MiB.*While executing/s),
  });
  expect(await Promise.all(answers)).toEqual(answers.map(() => "100000\n"));
});

test("results that nobody reads hold up no query for ever, and waiting can be cancelled", async () => {
  const unread = Array.from({ length: 4 }, () => db.query(ENDLESS).batches());
  const started = Promise.all(unread.map((batches) => batches.next()));
  await expect(db.query(ENDLESS, { signal: AbortSignal.timeout(5) }).text()).rejects.toMatchObject({
    code: "QUERY_WAS_CANCELLED",
  });
  await started;
  const nested = "SELECT count() FROM numbers_mt(1000000) WHERE number < (SELECT count() FROM numbers_mt(900000))";
  expect(await db.query(nested).text()).toBe("900000\n");
  for (const batches of unread) await batches.return();
});
