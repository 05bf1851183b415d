import { RULES } from "@millrace/planner/internal";
import { eagerQueries } from "./branches.js";
import type { Contender } from "./contender.js";
import { type Fragment, fragmentsOf, render } from "./fragment.js";
import { judge, type Verdict } from "./judge.js";
import { LISTED } from "./listed.js";
import { statement } from "./queries.js";
import { Random } from "./random.js";
import { shrink } from "./shrink.js";
import { makeTables, statementsFor, type Table } from "./tables.js";

const QUERIES_FOR_EACH_TABLES = 100;
const ENGINES = ["Memory", "Memory", "MergeTree ORDER BY id", "MergeTree ORDER BY tuple()"];
const CLICKHOUSE_SETUP =
  "SET use_variant_as_common_type = 0, compile_expressions = 0, compile_aggregate_expressions = 0, compile_sort_description = 0";

/** ClickHouse's rewrites, none of which should change an answer. */
const REWRITES =
  `query_plan_enable_optimizations enable_join_runtime_filters optimize_arithmetic_operations_in_aggregate_functions
  optimize_injective_functions_inside_uniq optimize_injective_functions_in_group_by optimize_group_by_function_keys
  optimize_aggregators_of_group_by_keys optimize_rewrite_sum_if_to_count_if optimize_rewrite_aggregate_function_with_if
  optimize_rewrite_array_exists_to_has optimize_rewrite_has_to_in optimize_time_filter_with_preimage optimize_and_compare_chain
  optimize_redundant_comparisons optimize_extract_common_expressions optimize_functions_to_subcolumns optimize_multiif_to_if
  optimize_redundant_functions_in_order_by optimize_uniq_to_count optimize_rewrite_like_perfect_affix
  optimize_rewrite_regexp_functions optimize_empty_string_comparisons optimize_normalize_count_variants`.split(/\s+/);

/** The queries of one seed, put to both engines. */
export class Comparison {
  #tables: readonly Table[] = [];
  #batch = -1;

  constructor(
    private readonly millrace: Contender,
    private readonly clickhouse: Contender,
    private readonly seed: number,
  ) {}

  /** The verdict on one query, and if that is a difference, the SQL that shows it. */
  async run(number: number): Promise<Verdict & { readonly proof?: string }> {
    this.#useTables(Math.floor(number / QUERIES_FOR_EACH_TABLES));
    const random = new Random(`${this.seed} query ${number}`);
    const query = statement(random, this.#tables);
    const settings = this.#ourSettings(random);
    const verdict = await this.#judge(query, settings);
    if (verdict.kind !== "different") return verdict;
    const small = await shrink(
      query,
      async (smaller) => (await this.#judge(smaller, settings)).cause === verdict.cause,
    );
    const needsSettings = (await this.#judge(small, DEFAULT_SETTINGS)).cause !== verdict.cause;
    const { detail = verdict.detail } = await this.#judge(small, settings);
    return {
      ...verdict,
      proof: `${needsSettings ? `SET ${settings};\n` : ""}${render(small)};\n-- Millrace: ${detail}`,
    };
  }

  #useTables(batch: number): void {
    if (batch === this.#batch) return;
    this.#batch = batch;
    const random = new Random(`${this.seed} tables ${batch}`);
    this.#tables = makeTables(random);
    this.millrace.prepare(this.#tables.flatMap((table) => statementsFor(table, random.pick(ENGINES))));
    this.clickhouse.prepare([CLICKHOUSE_SETUP, ...this.#tables.flatMap((table) => statementsFor(table, "Memory"))]);
  }

  #ourSettings(random: Random): string {
    const percentOff = random.pick([0, 0, 20, 50]);
    const disabled = RULES.filter(() => random.chance(percentOff)).map(({ name }) => name);
    return settingsText(random.between(1, this.millrace.engine.threads), random.pick([1, 3, 7, 65_409]), disabled);
  }

  async #judge(fragment: Fragment, settings: string): Promise<Verdict> {
    const query = render(fragment);
    const isOrdered = fragmentsOf(fragment).some(({ ordersResult }) => ordersResult);
    const [ours, theirs] = await Promise.all([
      this.millrace.ask(query, settings),
      this.clickhouse.ask(query, rewrites(true)),
    ]);
    const verdict = judge(ours, theirs, isOrdered);
    if (verdict.kind !== "different") return verdict;
    const listed = LISTED.find(({ explains }) => explains({ query, isOrdered, ours, theirs }));
    if (listed) return { kind: "listed", cause: listed.name };
    if ("rows" in ours && "message" in theirs && (await this.#hasFailingBranch(fragment, theirs.code, settings)))
      return { kind: "listed", cause: "ClickHouse fails: a branch that the row does not take" };
    const unrewritten = judge(ours, await this.clickhouse.ask(query, rewrites(false)), isOrdered);
    return unrewritten.kind === "different"
      ? verdict
      : { kind: "listed", cause: "ClickHouse agrees without its rewrites" };
  }

  async #hasFailingBranch(fragment: Fragment, code: string | undefined, settings: string): Promise<boolean> {
    for (const query of eagerQueries(fragment)) {
      const outcome = await this.millrace.ask(query, settings);
      if ("message" in outcome && outcome.code === code) return true;
    }
    return false;
  }
}

const DEFAULT_SETTINGS = settingsText(1, 65_409, []);

function settingsText(threads: number, blockRows: number, disabledRules: readonly string[]): string {
  return `max_threads = ${threads}, max_block_size = ${blockRows}, disabled_optimizer_rules = '${disabledRules.join()}'`;
}

function rewrites(areOn: boolean): string {
  return REWRITES.map((name) => `${name} = ${Number(areOn)}`).join(", ");
}
