import { afterAll, expect, test } from "vitest";
import { connect } from "./index.js";

const db = await connect({ threads: 2, memoryLimit: 2 ** 28 });
afterAll(() => db.close());

test.each([
  ["toInt64(1700000000000000000)", 1.7e18],
  ["toInt64(-1700000000000000000)", -1.7e18],
  ["18446744073709551615", 2 ** 64],
  ["toInt64(number % 4) - 2", -0.5],
  ["if(number % 2, toInt64(9223372036854775807), toInt64(-9223372036854775808))", -0.5],
  ["nullIf(number % 4, 0)", 2],
])("the mean of %s does not overflow", async (value, mean) => {
  const select = `SELECT avg(${value}) AS mean FROM numbers_mt(16384)`;
  const rowsOf = (sql) => db.query(sql, { settings: { max_block_size: 500 } }).rows();
  expect(await rowsOf(select)).toEqual([{ mean }]);
  expect(await rowsOf(`${select} GROUP BY intDiv(number, 8192)`)).toEqual([{ mean }, { mean }]);
});
