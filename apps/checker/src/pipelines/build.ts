import { type Driver, EXECUTOR_PROCESSORS, type Execution } from "@millrace/executor/internal";
import {
  copy,
  delayedPorts,
  type Expansion,
  fork,
  Pipe,
  type Pipeline,
  Processor,
  type ProcessorSpec,
  type Status,
  strictResize,
} from "@millrace/graph";
import { type RegisteredClass, repeat, type SharedBlock } from "@millrace/graph/internal";
import { addSquashing, SquashingTransform } from "../../../../packages/processors/src/buffering/squashing-transform.js";
import { addLimit, Limit } from "../../../../packages/processors/src/limiting/limit.js";
import { mostRows } from "./oracle.js";
import { ENDLESS_ROW, type Origin, type Plan, type Query, type Rows, type Stage, type Traits } from "./plan.js";
import { Collector, HEADER, ListSource, RowTransform, Sorter } from "./processors.js";
import { Quirks } from "./quirks.js";

/** Turns plans into pipes. */
class Builder {
  /** Only a processor on the caller can add one there, so any other adds pinned ones in their place. */
  constructor(private readonly mayUseCaller: boolean) {}

  pipe(plan: Plan): Pipe {
    const capacity = mostRows(plan);
    return (plan.stages ?? []).reduce((pipe, stage) => this.addStage(pipe, stage, capacity), this.start(plan.origin));
  }

  spec<O extends Traits>(type: RegisteredClass<O>, options: O, inputs: number, outputs: number): ProcessorSpec {
    const { placement = "movable" } = options;
    return {
      ...{ name: type.kind, kind: type.kind, options },
      ...{ inputs: repeat(HEADER, inputs), outputs: repeat(HEADER, outputs) },
      placement: placement === "caller" && !this.mayUseCaller ? "pinned" : placement,
    };
  }

  private start(origin: Origin): Pipe {
    const source = (chunks: readonly Rows[], isEndless = false): ProcessorSpec =>
      this.spec(ListSource, { ...origin, chunks, isEndless }, 0, 1);
    switch (origin.kind) {
      case "lists":
        return Pipe.from(({ index }) => source(origin.streams[index]!), origin.streams.length);
      case "ranges": {
        const shared: SharedBlock = { bytes: 4 };
        const sources = Pipe.from(() => ({ ...source(origin.chunks), shared }), origin.streams);
        return this.addStage(sources, { kind: "filter" }, 0).mergeInOrder();
      }
      case "needle": {
        const { streams, limit, isLimitFirst } = origin;
        const sources = Pipe.from(({ index }) => source([index === streams - 1 ? [ENDLESS_ROW] : []], true), streams);
        const matches = this.addStage(sources, { kind: "filter" }, 0);
        return addLimit(isLimitFirst ? matches : matches.resize(1), { offset: 0n, limit: BigInt(limit) }).resize(1);
      }
      case "flood":
        return Pipe.from(() => source([[ENDLESS_ROW]], true), origin.streams);
      case "union":
        return Pipe.unite(origin.parts.map((part) => this.pipe(part)));
      case "expand": {
        const spec = this.spec(Expander, { ...origin, isOnCaller: false }, 0, 1);
        return Pipe.from(() => ({ ...spec, options: { ...origin, isOnCaller: spec.placement === "caller" } }));
      }
    }
  }

  private addStage(pipe: Pipe, stage: Stage, capacity: number): Pipe {
    switch (stage.kind) {
      case "map":
      case "filter":
        return pipe.through(() => this.spec(RowTransform, stage, 1, 1));
      case "take":
        return pipe.through(({ index }) => this.spec(RowTransform, { ...stage, quota: stage.chunks[index] }, 1, 1));
      case "sort":
        return pipe.through(() => this.spec(Sorter, { ...stage, capacity }, 1, 1));
      case "concat":
        return pipe.concat();
      case "resize":
        return pipe.resize(stage.streams);
      case "strictResize":
        return pipe.throughAll(strictResize(HEADER, pipe.streams, stage.streams));
      case "fork":
      case "copy":
        return pipe.resize(1).throughAll((stage.kind === "fork" ? fork : copy)(HEADER, stage.streams));
      case "delay": {
        const { inputs } = pipe.ports(0);
        return pipe.throughAll(delayedPorts({ main: inputs.slice(0, stage.main), delayed: inputs.slice(stage.main) }));
      }
      case "squash":
        return addSquashing(pipe, { minRows: stage.minRows });
      case "limit":
        return addLimit(pipe, { ...stage, offset: BigInt(stage.offset), limit: BigInt(stage.limit) });
    }
  }
}

type ExpanderOptions = Extract<Origin, { kind: "expand" }> & { readonly isOnCaller: boolean };

class Expander extends Processor<ExpanderOptions> {
  static readonly kind = "Expander";
  private readonly quirks: Quirks = new Quirks(this, this.context);

  prepare(): Status {
    const output = this.outputs[0]!;
    const input = this.inputs.at(-1);
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (!input || input.isFinished()) {
      return this.inputs.length < this.options.parts.length ? "ExpandPipeline" : this.finish();
    }
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    output.push(input.pull(true));
    return "PortFull";
  }

  override expandPipeline(expansion: Expansion): void {
    this.quirks.reach("expandPipeline");
    const { parts, isOnCaller, startsNeeded } = this.options;
    const { main } = new Builder(isOnCaller).pipe(parts[this.inputs.length]!).resize(1).addTo(expansion);
    const input = expansion.newInput(HEADER);
    expansion.connect(main[0]!, input);
    if (startsNeeded) expansion.setNeeded(input);
  }
}

export const CHECKED_PROCESSORS: readonly RegisteredClass[] = [
  ...EXECUTOR_PROCESSORS,
  ...[Limit, SquashingTransform, ListSource, RowTransform, Sorter, Collector, Expander],
];

export function pipeOf(plan: Plan): Pipe {
  return new Builder(true).pipe(plan);
}

export function optionsOf({ edgeOrder, maxRowsToRead }: Query): Parameters<Driver["start"]>[1] {
  return { edgeOrder, limits: { maxRowsToRead, readOverflowMode: "break" } };
}

/** For a query that has `sinks`. */
export function pipelineOf(query: Query): Pipeline {
  const builder = new Builder(true);
  const options = { ...query.sinks, capacity: mostRows(query) };
  const sink = builder.spec(Collector, options, 1, 0);
  return builder.pipe(query).to(() => ({ ...sink, shared: { bytes: 4 * (1 + options.capacity) } }));
}

/** What each sink has been given. The run must have ended, and its memory not yet be released. */
export function collectedRows({ replica }: Execution): number[][] {
  const sinks = replica.allNodes().filter(({ spec }) => spec.kind === Collector.kind);
  return sinks.map(({ spec }) => Collector.collected(replica.account.heap, spec.sharedAddress));
}
