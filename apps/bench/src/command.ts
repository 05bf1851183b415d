import { resolve } from "node:path";
import { parseArgs } from "node:util";

export interface Options {
  /** The names or globs after the command. */
  readonly names: readonly string[];
  readonly runs: number;
  readonly rows: number;
  readonly threads: number;
  readonly queries: number;
  readonly seed: number;
  readonly first: number;
  readonly data: string | undefined;
  readonly json: string | undefined;
  readonly svg: string | undefined;
  readonly commit: string;
}

const PLACEHOLDERS = {
  runs: "N",
  rows: "N",
  threads: "N",
  queries: "N",
  seed: "N",
  first: "N",
  data: "DIR",
  json: "FILE",
  svg: "FILE",
  commit: "REF",
} as const;
type OptionName = keyof typeof PLACEHOLDERS;

export interface Command {
  readonly summary: string;
  /** What to run when the command line names nothing. */
  readonly usualNames: readonly string[];
  /** How many to run unless --queries says. */
  readonly usualQueries?: number;
  readonly options: readonly OptionName[];
  /** Prints a report and says whether all went well. */
  run(options: Options): Promise<boolean>;
}

/** data.sql takes a remainder by a fiftieth of the row count, which must not be zero. */
const FEWEST_ROWS = 50;

export function describeOptions(accepted: readonly OptionName[]): string {
  return accepted.map((name) => `[--${name} ${PLACEHOLDERS[name]}]`).join(" ");
}

export function parseOptions(args: string[], command: Command): Options {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: Object.fromEntries(command.options.map((name) => [name, { type: "string" } as const])),
  });

  function count(name: OptionName, usual: number, least = 1): number {
    const value = Number(values[name] ?? usual);
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw new Error(`--${name} takes a whole number of at least ${least}`);
  }

  function path(name: OptionName): string | undefined {
    const value = values[name];
    // npm runs scripts in the repository's root, and leaves the user's own folder in INIT_CWD.
    return value === undefined ? undefined : resolve(process.env.INIT_CWD ?? ".", value);
  }

  return {
    names: positionals.length > 0 ? positionals : command.usualNames,
    runs: count("runs", 5),
    rows: count("rows", 10_000_000, FEWEST_ROWS),
    threads: count("threads", 2),
    queries: count("queries", command.usualQueries ?? 1000),
    seed: count("seed", 1, 0),
    first: count("first", 0, 0),
    data: path("data"),
    json: path("json"),
    svg: path("svg"),
    commit: values.commit ?? "HEAD",
  };
}
