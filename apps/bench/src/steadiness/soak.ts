import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Worker } from "node:worker_threads";
import { Random } from "../compare/random.js";
import { findFault, findLeak, type Holdings, holdingsOf, outcomeOf, type Site, startWorkers } from "./site.js";
import { answerOf, type Job, KINDS } from "./workload.js";

const CLIENTS = 32;
const MAX_ROWS = [10, 100, 100, 1000, 1000, 20_000];
const QUERIES_PER_SPILL = 400;
const MAX_CANCEL_MS = 100;
/** The percentage of the queries that each befalls. */
const Odds = { cancel: 10, error: 5, leave: 3 } as const;
/** A worker that is killed inside the engine takes the heap with it, and so the Memory tables. */
const CODES_OF_A_KILL = ["WORKER_DIED", "TABLE_IS_DROPPED"];
const FAILING = [
  { sql: "SELECT sum(intDiv(1, number - 70000)) FROM numbers_mt(100000)", code: "ILLEGAL_DIVISION" },
  { sql: "SELECT FROM WHERE (", code: "SYNTAX_ERROR" },
  {
    sql: "SELECT number, count() OVER () FROM system.numbers_mt SETTINGS max_memory_usage = 4000000",
    code: "MEMORY_LIMIT_EXCEEDED",
  },
  { sql: "SELECT max(number) FROM system.numbers_mt SETTINGS max_execution_time = 0.01", code: "TIMEOUT_EXCEEDED" },
];

/** What is held after a round, when the engine is idle and garbage has been collected. */
export interface Sample extends Holdings {
  readonly residentBytes: number;
  readonly scriptBytes: number;
}

/** Runs mixed queries from many clients at once, and does them every harm that a server would. */
export class Soak {
  readonly faults: string[] = [];
  /** How many queries gave an answer, and how many each error. */
  readonly tally = new Map<string, number>();
  kills = 0;
  private readonly workers = new Set<Worker>();
  private readonly random: Random;
  private killsUnderWay = 0;
  private started = 0;
  private baseline: Holdings | undefined;

  /** Make it before the engine starts a worker. */
  constructor(
    seed: number,
    private readonly queriesPerKill: number,
  ) {
    this.random = new Random(String(seed));
    process.on("worker", this.onWorker);
  }

  async round(site: Site, queries: number): Promise<Sample> {
    await startWorkers(site);
    this.baseline ??= holdingsOf(site);
    const end = this.started + queries;
    const client = async (): Promise<void> => {
      while (this.started < end) await this.runOne(site, this.started++);
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));

    await startWorkers(site);
    const leak = await findLeak(site, this.baseline);
    if (leak) this.faults.push(`${end} queries left ${leak}`);
    collectGarbage();
    const { rss, heapUsed } = process.memoryUsage();
    return { ...holdingsOf(site), residentBytes: rss, scriptBytes: heapUsed };
  }

  end(): void {
    process.off("worker", this.onWorker);
  }

  private readonly onWorker = (worker: Worker): void => {
    this.workers.add(worker);
    worker.once("exit", () => this.workers.delete(worker));
  };

  private async runOne(site: Site, serial: number): Promise<void> {
    const { db } = site;
    const killsBefore = this.kills - this.killsUnderWay;
    if (serial % this.queriesPerKill === Math.floor(this.queriesPerKill / 2)) await this.killWorker();
    const failing = this.random.chance(Odds.error) ? this.random.pick(FAILING) : undefined;
    const job: Job = failing ? { sql: failing.sql, answer: "an error" } : this.pickJob(site, serial);
    const signal = this.random.chance(Odds.cancel) ? AbortSignal.timeout(this.random.below(MAX_CANCEL_MS)) : undefined;
    const leave = async (): Promise<string> => {
      for await (const _ of db.query("SELECT number FROM system.numbers_mt")) break;
      return job.answer;
    };

    const outcome = await outcomeOf(job.sql, this.random.chance(Odds.leave) ? leave() : answerOf(db, job, signal));
    const codes = [
      failing?.code ?? [],
      signal?.aborted ? "QUERY_WAS_CANCELLED" : [],
      this.kills > killsBefore ? CODES_OF_A_KILL : [],
    ];
    const fault = findFault(outcome, job.answer, codes.flat());
    if (fault) this.faults.push(`${job.sql} gave ${fault}`);
    const name = typeof outcome === "string" ? "answered" : String(Reflect.get(outcome, "code"));
    this.tally.set(name, (this.tally.get(name) ?? 0) + 1);
    // The next kill is far off, so a second try is enough.
    const { cleanUp } = job;
    if (cleanUp) await db.exec(cleanUp).catch(() => db.exec(cleanUp));
  }

  private pickJob({ folder }: Site, serial: number): Job {
    const spills = serial % QUERIES_PER_SPILL === QUERIES_PER_SPILL - 1;
    const [, kind] = this.random.pick(Object.entries(KINDS).filter(([name]) => name.startsWith("spill-") === spills));
    return kind({ rows: 2 + this.random.below(this.random.pick(MAX_ROWS)), salt: serial, table: `t${serial}`, folder });
  }

  private async killWorker(): Promise<void> {
    if (this.workers.size === 0) return;
    this.kills++;
    this.killsUnderWay++;
    await this.random.pick([...this.workers]).terminate();
    this.killsUnderWay--;
  }
}

function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
}
