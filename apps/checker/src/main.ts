import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { CASES } from "./search/cases.js";
import { search } from "./search/search.js";
import { simulateMany } from "./simulation/simulate.js";
import { Simulator } from "./simulation/simulator.js";
import { stress } from "./stress/stress.js";

const USAGE = `Usage: npm run check -- COMMAND

  simulate [--runs=20000] [--seed=N] [--path=PATH]
      Plays generated scenarios under random schedules. A failure prints its seed and path.
  search [CASE...] [--preemptions=N]
      Tries the schedules of small cases: ${Object.keys(CASES).join(", ")}.
  stress [--runs=100000] [--seed=N] [--threads=N] [--at-once=4]
      Runs generated queries on real threads.`;

function wholeNumber(name: string, text: string | undefined, min: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^-?\d+$/.test(text) && Number(text) >= min) return Number(text);
  throw new Error(`--${name} must be a whole number of at least ${min}, not ${JSON.stringify(text)}`);
}

async function main(): Promise<void> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    options: {
      runs: text,
      seed: text,
      path: text,
      preemptions: text,
      threads: text,
      "at-once": text,
      help: { type: "boolean" },
    },
    allowPositionals: true,
  });
  const [command, ...names] = positionals;
  const runs = wholeNumber("runs", values.runs, 1);
  const seed = wholeNumber("seed", values.seed, 0) ?? randomInt(2 ** 30);

  if (values.help) {
    console.log(USAGE);
  } else if (command === "simulate") {
    const campaign = { seed, runs: runs ?? (values.path ? 1 : 20_000), path: values.path, shrinks: !values.path };
    console.log(`Simulating ${campaign.runs} scenarios from seed ${seed}`);
    console.log(`Every invariant held, in ${simulateMany(await Simulator.load(), campaign)} steps`);
  } else if (command === "search") {
    await searchCases(names.length > 0 ? names : Object.keys(CASES), wholeNumber("preemptions", values.preemptions, 0));
  } else if (command === "stress") {
    const threads = wholeNumber("threads", values.threads, 1);
    const options = { seed, runs: runs ?? 100_000, threads, atOnce: wholeNumber("at-once", values["at-once"], 1) };
    console.log(`Running ${options.runs} queries from seed ${seed}`);
    console.log("No hang, leak or wrong row:", await stress(options));
  } else {
    throw new Error(USAGE);
  }
}

async function searchCases(names: readonly string[], preemptions: number | undefined): Promise<void> {
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown !== undefined) throw new Error(`There is no case ${JSON.stringify(unknown)}\n\n${USAGE}`);
  const simulator = await Simulator.load();
  for (const name of names) {
    const { scenario, ...usual } = CASES[name]!;
    const options = preemptions === undefined ? usual : { preemptions };
    const bound = options.preemptions === undefined ? "" : ` with at most ${options.preemptions} preemptions`;
    const order = "isCallerFirst" in options ? " in which the caller goes first" : "";
    process.stdout.write(`${name}: every schedule${bound}${order}: `);
    const { states, runs } = search(simulator, scenario, options);
    console.log(`${states} states, ${runs} runs`);
  }
}

try {
  await main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  // A hung query would keep the process alive.
  process.exit(1);
}
