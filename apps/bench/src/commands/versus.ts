import { execFileSync, execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command, Options } from "../command.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { APP_FOLDER, CACHE_FOLDER, createAtomically } from "../folders.js";
import { describeMachine, markdownTable, millraceVersion, printReport, progress } from "../report.js";
import { median, score } from "../statistics.js";
import { askReference } from "../yardstick/answers.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries } from "../yardstick/queries.js";
import { allPassed, alternate, faultNotes, measureEach, tableRows } from "../yardstick/trial.js";

const ROOT_FOLDER = join(APP_FOLDER, "../..");

export const versus: Command = {
  summary: "This checkout against another commit, which it builds",
  usualNames: ["*"],
  options: ["commit", "runs", "rows", "threads", "data"],
  run: runVersus,
};

async function runVersus(options: Options): Promise<boolean> {
  const { names, runs, threads, commit } = options;
  const queries = loadQueries(names);
  const hash = git("rev-parse", "--verify", "--short", "--end-of-options", `${commit}^{commit}`);
  const appFolder = join(await build(hash), "apps/bench");
  const { folder, description } = await prepareData(queries, options);
  const clickhouse = new EngineProcess("ClickHouse", threads, folder);
  const rivals = [{}, { appFolder }].map((setup) => new EngineProcess("Millrace", threads, folder, setup));

  const outcomes = await withEngines([clickhouse, ...rivals], () =>
    measureEach(queries, async (query) => {
      const reference = await askReference(clickhouse, query.sql);
      await alternate(rivals, query, reference, 1);
      const [here, there] = (await alternate(rivals, query, reference, runs)).map(median);
      return { here: here!, there: there!, ratio: here! / there! };
    }),
  );

  const total = score(outcomes.flatMap((outcome) => (outcome.status === "ok" ? [outcome.ratio] : [])));
  const rows = tableRows(outcomes, ({ here, there, ratio }) => [here.toFixed(1), there.toFixed(1), ratio.toFixed(2)]);
  printReport(markdownTable(["Query", "This checkout (ms)", `${hash} (ms)`, "Ratio"], rows), [
    `**Geometric mean: ${total?.toFixed(2) ?? "none"}**. Under 1, this checkout is the faster.`,
    `Data: ${description}. Threads: ${threads}. Runs: ${runs}, after one warm-up. Times are medians.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
    ...faultNotes(outcomes),
  ]);
  return allPassed(outcomes, names);
}

function git(...args: string[]): string {
  return execFileSync("git", args, { cwd: ROOT_FOLDER, encoding: "utf8" }).trim();
}

/** Returns the folder of a built checkout of the commit. */
async function build(hash: string): Promise<string> {
  const target = join(CACHE_FOLDER, `commit_${hash}`);
  if (existsSync(target)) return target;
  progress(`Building ${hash} in ${target}`);
  await createAtomically(target, async (folder) => {
    git("clone", "--quiet", "--no-checkout", "--shared", ".", folder);
    git("-C", folder, "checkout", "--quiet", "--detach", hash);
    execSync("npm run -s setup", { cwd: folder, stdio: ["ignore", process.stderr, process.stderr] });
  });
  return target;
}
