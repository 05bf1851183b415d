import { connect } from "@millrace/engine";
import type { Command, Options } from "../command.js";
import { compare, WARM_UPS } from "../pipeline/compare.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";

export const userFunction: Command = {
  summary: "A JavaScript function of 20 square roots in SQL, against a bare loop on one core",
  usualNames: [],
  options: ["runs", "rows", "threads"],
  run: runUserFunction,
};

function roots(x: number): number {
  let total = 0;
  for (let i = 1; i <= 20; i++) total += Math.sqrt(x + i);
  return total;
}

function bareLoop(rows: number): number {
  let total = 0;
  for (let row = 0; row < rows; row++) total += roots(row);
  return total;
}

async function runUserFunction({ runs, rows, threads }: Options): Promise<boolean> {
  const db = await connect({ threads });
  await db.defineFunction("roots", { args: ["Float64"], returns: "Float64", fn: roots });
  const query = db.query("SELECT sum(roots(number)) FROM numbers_mt({rows:UInt64})", { params: { rows } });
  const totals = { bare: 0, sql: 0 };
  const msOf = await compare(
    {
      bare: () => Object.assign(totals, { bare: bareLoop(rows) }),
      sql: async () => Object.assign(totals, { sql: Number(await query.text()) }),
    },
    runs,
  );
  await db.close();

  const isRight = Math.abs(totals.sql - totals.bare) <= 1e-9 * totals.bare;
  const row = [
    `${rows} rows`,
    msOf("sql").toFixed(1),
    msOf("bare").toFixed(1),
    (msOf("sql") / msOf("bare")).toFixed(2),
  ];
  printReport(markdownTable(["", `SQL, ${threads} threads (ms)`, "Bare loop (ms)", "Ratio"], [row]), [
    `Runs: ${runs}, after ${WARM_UPS} warm-ups. Times are medians. The sums ${isRight ? "agree" : "DIFFER"}.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
  ]);
  return isRight;
}
