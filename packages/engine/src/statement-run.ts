import { type Batch, type Header, MillraceError, type ValueOptions } from "@millrace/chunk";
import { type Chunk, cancellation, type Datum, invariant } from "@millrace/chunk/internal";
import type { Limits, Profile } from "@millrace/executor";
import { ChunkReader, type Execution, type ExecutionOptions } from "@millrace/executor/internal";
import { bytesOfChunk, checkPath, isWrongGuess, type OutputFormat, PlainCopies } from "@millrace/formats/internal";
import type { Pipe } from "@millrace/graph";
import {
  type Analysis,
  type Command,
  givesRows,
  type Outfile,
  type PlanContext,
  type PlannedQuery,
  planStatement,
  withoutSecrets,
} from "@millrace/planner/internal";
import { addExtremes, addResultLimits, limitTotals } from "@millrace/processors/internal";
import { QueryCatalog, type StoreLease, type StreamedInput, type TableLease } from "@millrace/storage/internal";
import type { CommandHost } from "./commands/host.js";
import { runCommand } from "./commands/run-command.js";
import { checkReadOnly } from "./confinement.js";
import { discarding, reportOf, rowsFrom, withFraction } from "./measures.js";
import { targetOf, withStructure } from "./outfile/target.js";
import { writeWholeFile } from "./outfile/whole-file.js";
import type { Request, Session } from "./session.js";
import { plannerSettings, type Settings } from "./settings.js";
import { sliceForCaller } from "./slice-rows.js";
import { readSubquery } from "./subquery.js";

/** How a result leaves the heap. */
export interface Delivery<T> {
  /** Turns the rows into text on the workers. */
  readonly format?: OutputFormat | undefined;
  /** Something to give before the first chunk. */
  readonly opening?: ((header: Header, settings: Settings) => T) | undefined;
  convert(chunk: Chunk): T;
  /** For the totals and extremes. */
  readonly values?: ValueOptions | undefined;
  /** How much of the prefix that is held back this part takes up, from 0 to 1. */
  shareOfPrefix(part: T): number;
}

interface Planned extends PlannedQuery {
  readonly settings: Settings;
  readonly readsFiles: boolean;
}

/** One run of one statement, from its plan to its last chunk. */
export class StatementRun {
  private readonly registered: TableLease;
  private readonly stored: StoreLease;
  private readonly copies: PlainCopies;
  private reader: ChunkReader | undefined;
  /** What the reader reads, before it is merged and formatted. */
  private rows: Pipe | undefined;
  /** The latest of a command's pipelines, or the query of an EXPLAIN ANALYZE. */
  private execution: Execution | undefined;

  constructor(
    private readonly session: Session,
    private readonly request: Request,
  ) {
    this.registered = session.registered.lease();
    this.stored = session.store.lease();
    this.copies = new PlainCopies(session.runner.temporaryFolder);
  }

  get asides(): { readonly totals: Batch | undefined; readonly extremes: Batch | undefined } | undefined {
    return this.reader;
  }

  /** Whether the pipeline that gives the result has ended. */
  get isComputed(): boolean {
    return this.reader?.profile !== undefined;
  }

  get profile(): Profile | undefined {
    return (this.execution ?? this.reader)?.profile;
  }

  get rowCount(): number | undefined {
    const profile = this.reader?.profile;
    return profile && this.rows && rowsFrom(this.rows, profile);
  }

  /** The result's columns. It plans the statement, and runs nothing. */
  async header(): Promise<Header> {
    try {
      return givesRows(this.request.statement) ? (await this.plan(false)).pipe.header : [];
    } finally {
      await this.end();
    }
  }

  /**
   * The result's parts. Leaving the loop early cancels the run.
   *
   * A file's types come from samples, and a later value may not fit them. The statement then runs once more, with types
   * from the whole file. So that it can, the start of the result is held back: a fixed amount of it, so that whether
   * the second run happens does not depend on timing.
   */
  async *deliver<T>(delivery: Delivery<T>): AsyncGenerator<T, void> {
    checkReadOnly(this.request.statement, {
      engine: this.session.store.isReadOnly,
      query: Boolean(this.request.options.readOnly),
    });
    if (this.request.statement.kind === "set") {
      this.session.set(this.request);
      return;
    }
    if (this.request.statement.kind === "command") return await this.command(this.request.statement.command);
    const { outfile, format } = this.request.statement;
    const held: T[] = [];
    let heldShare = 0;
    try {
      if (outfile) return await this.writeFile(outfile, format);
      const planned = await this.plan(false);
      if (!planned.readsFiles) heldShare = 1;
      for await (const part of this.run(planned, delivery)) {
        held.push(part);
        heldShare += delivery.shareOfPrefix(part);
        if (heldShare >= 1) yield* held.splice(0);
      }
    } catch (error) {
      if (heldShare >= 1 || !isWrongGuess(error)) throw error;
      if (outfile) return await this.writeFile(outfile, format, true);
      held.length = 0;
      yield* this.run(await this.plan(true), delivery);
    } finally {
      await this.end();
    }
    yield* held;
  }

  private async command(command: Command): Promise<void> {
    try {
      await runCommand(this.hostFor(false), command);
    } catch (error) {
      if (!isWrongGuess(error)) throw error;
      await runCommand(this.hostFor(true), command);
    } finally {
      await this.end();
    }
  }

  private hostFor(inspectsWholeFile: boolean): CommandHost {
    const { session } = this;
    const { input, signal } = this.request.options;
    const settings = session.settingsFor(this.request);
    return {
      ...{ session, settings, input, signal },
      plan: (make, given) => this.withContext(inspectsWholeFile, async (context) => make(context), given),
      driver: (isSmall, planned) => ({
        start: (pipeline) => {
          this.execution = session.runner[isSmall ? "stepped" : "pooled"].start(pipeline, this.runOptions(planned));
          return this.execution;
        },
      }),
    };
  }

  private runOptions({ extent }: Pick<PlannedQuery, "extent"> = {}): ExecutionOptions {
    const { sql, statement, options } = this.request;
    const { signal, onProgress, timing, trace } = options;
    return {
      ...{ signal, timing, trace },
      onProgress: onProgress && ((progress) => onProgress(withFraction(progress, { extent }))),
      limits: this.limits(),
      title: trace ? withoutSecrets(sql.slice(statement.span.start, statement.span.end)) : undefined,
    };
  }

  /** A command's work that was cut short must not pass for whole, least of all where it replaces what a table had. */
  private limits(): Limits {
    const { statement } = this.request;
    const limits = limitsOf(this.session.settingsFor(this.request));
    return statement.kind === "command"
      ? { ...limits, readOverflowMode: "throw", timeoutOverflowMode: "throw" }
      : limits;
  }

  private async end(): Promise<void> {
    this.registered.end();
    this.stored.end();
    await this.copies.remove();
  }

  private async writeFile(outfile: Outfile, formatName: string | undefined, inspectsWholeFile = false): Promise<void> {
    const target = targetOf(outfile, formatName, this.session.settingsFor(this.request));
    await checkPath(this.session.confinement.allowedFolders, target.path);
    const { format } = target;
    const planned = await this.plan(inspectsWholeFile);
    const pipe = withStructure(planned.pipe, outfile.structure);
    const content = (continues: boolean): AsyncIterable<Uint8Array> =>
      this.run({ ...planned, pipe }, { format, opening: continues ? undefined : format.prefix, convert: bytesOfChunk });
    await writeWholeFile(target, content, this.request.options.signal);
  }

  private async *run<T>(
    given: Planned,
    { format, opening, convert, values }: Omit<Delivery<T>, "shareOfPrefix">,
  ): AsyncGenerator<T, void> {
    const { runner } = this.session;
    const planned = given.analysis ? { ...given, ...(await this.analyse(given.analysis)) } : given;
    const driver = planned.isSmall ? runner.stepped : runner.pooled;
    const settings = plannerSettings(planned.settings, runner);
    this.rows = planned.pipe;
    this.reader = new ChunkReader(
      driver,
      finishPipe({ ...planned, settings }, format),
      given.analysis ? { signal: this.request.options.signal } : this.runOptions(planned),
      values,
    );

    // The opening waits for the first chunk, so that a query that fails at once has written nothing.
    const first = opening ? [opening(planned.pipe.header, planned.settings)] : [];
    for await (const part of this.reader.readAll(convert)) yield* [...first.splice(0), part];
    yield* first;
  }

  /** Runs the query of an EXPLAIN ANALYZE, and plans the rows that tell of it. */
  private async analyse(analysis: Analysis): Promise<PlannedQuery> {
    const { query } = analysis;
    const driver = this.session.runner[query.isSmall ? "stepped" : "pooled"];
    this.execution = driver.start(discarding(query.pipe), { ...this.runOptions(query), timing: true });
    return reportOf(analysis, await this.execution.complete());
  }

  private plan(inspectsWholeFile: boolean): Promise<Planned> {
    const { statement, rows } = this.request;
    invariant(givesRows(statement), "The statement has no plan");
    return this.withContext(inspectsWholeFile, async (context, catalog) => ({
      ...(rows ?? (await planStatement(statement, context))),
      settings: this.session.settingsFor(this.request),
      readsFiles: catalog.mayHaveGuessed,
    }));
  }

  private async withContext<T>(
    inspectsWholeFile: boolean,
    make: (context: PlanContext, catalog: QueryCatalog) => Promise<T>,
    input: StreamedInput | undefined = this.request.options.input,
  ): Promise<T> {
    if (this.session.store.isReadOnly) await this.session.store.refresh();
    const { runner, userFunctions, userAggregates, userTables } = this.session;
    const { sql, options } = this.request;
    const { signal, params = {} } = options;
    const { heap } = runner;
    const { allowedFolders, allowedHosts } = this.session.confinement;
    if (signal?.aborted) throw cancellation(signal.reason);

    const settings = this.session.settingsFor(this.request);
    const catalog = new QueryCatalog({
      heap,
      settings,
      signal,
      inspectsWholeFile,
      registered: this.registered,
      stored: this.stored,
      copies: this.copies,
      allowedFolders,
      allowedHosts,
      input,
      userTables,
    });
    const runSubquery = (query: PlannedQuery): Promise<Datum[][]> =>
      readSubquery(runner, query, { signal, limits: this.limits() });
    const context = { sql, heap, catalog, params, userFunctions, userAggregates, runSubquery };
    try {
      return await make({ ...context, settings: plannerSettings(settings, runner) }, catalog);
    } catch (error) {
      // The name may be that of a JSON key which was in none of the samples.
      const isUnknownName = error instanceof MillraceError && error.code === "UNKNOWN_IDENTIFIER";
      if (isUnknownName && catalog.mayLackColumns && !inspectsWholeFile) return this.withContext(true, make, input);
      throw error;
    }
  }
}

/** Ends the plan's pipe in one stream. Where it can, the text is written first, on all streams. */
function finishPipe({ pipe, isSequenced, settings }: Planned, format: OutputFormat | undefined): Pipe {
  const merge = (streams: Pipe): Pipe => (isSequenced ? streams.mergeInOrder() : streams.resize(1));
  const {
    max_result_rows: maxRows = 0,
    max_result_bytes: maxBytes = 0,
    result_overflow_mode: mode = "throw",
  } = settings;
  const showsAsides = !format || format.takesAsides === true;
  const rows = showsAsides ? limitTotals(pipe) : pipe.dropTotalsAndExtremes();
  const hasExtremes = showsAsides && settings.extremes === true;
  if (format && !maxRows && !maxBytes && !hasExtremes) return format.addTo(rows, settings, merge);
  const limited = addResultLimits(merge(rows), { maxRows, maxBytes, mode });
  const stream = hasExtremes ? addExtremes(limited) : limited;
  return format ? format.addTo(stream, settings, (merged) => merged) : sliceForCaller(stream);
}

function limitsOf(settings: Settings): Limits {
  return {
    maxMemoryBytes: settings.max_memory_usage,
    maxRowsToRead: settings.max_rows_to_read,
    maxBytesToRead: settings.max_bytes_to_read,
    readOverflowMode: settings.read_overflow_mode,
    maxExecutionMs: (settings.max_execution_time ?? 0) * 1000,
    timeoutOverflowMode: settings.timeout_overflow_mode,
  };
}
