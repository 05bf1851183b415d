import { Readable, Transform, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Chunk, Heap, type RowSet } from "@millrace/chunk/internal";
import { CodeLoader, type Driver, stepDriver } from "@millrace/executor/internal";
import { Pipe } from "@millrace/graph";
import { describe, SimpleTransform, Sink, Source } from "@millrace/graph/internal";
import type { Command, Options } from "../command.js";
import { compare, WARM_UPS } from "../pipeline/compare.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";

const ITEMS = 50_000;
/** The two chains differ by this many hops, so the difference of their times leaves out the cost of their ends. */
const HOPS = 20;

export const hop: Command = {
  summary: "One hop between two processors on one thread, against one of a Node object stream",
  usualNames: [],
  options: ["runs"],
  run: runHop,
};

class Count extends Source {
  static readonly kind = "Count";
  private readonly made = this.state.number();

  protected generate(): RowSet | undefined {
    return this.made.value++ < ITEMS ? { rows: 1, columns: [] } : undefined;
  }
}

class Pass extends SimpleTransform {
  static readonly kind = "Pass";

  protected transform(chunk: Chunk): Chunk {
    return chunk;
  }
}

class Drop extends Sink {
  static readonly kind = "Drop";

  protected consume(): void {}
}

async function runProcessors(driver: Driver, transforms: number): Promise<void> {
  let pipe = Pipe.from(() => describe(Count, { outputs: [[]] }));
  for (let i = 0; i < transforms; i++) pipe = pipe.through(() => describe(Pass, { inputs: [[]], outputs: [[]] }));
  const { processors } = await driver
    .start(
      pipe.to(() => describe(Drop, { inputs: [[]] })),
      {},
    )
    .complete();
  if (processors.at(-1)?.rowsIn !== ITEMS) throw new Error("The chain of processors lost rows");
}

function runStreams(transforms: number): Promise<void> {
  let made = 0;
  const source = new Readable({ objectMode: true, read: () => source.push(made++ < ITEMS ? { made } : null) });
  const pass = (): Transform => new Transform({ objectMode: true, transform: (item, _, done) => done(null, item) });
  const sink = new Writable({ objectMode: true, write: (_item, _, done) => done() });
  return pipeline([source, ...Array.from({ length: transforms }, pass), sink]);
}

async function runHop({ runs }: Options): Promise<boolean> {
  const driver = stepDriver(Heap.create(), new CodeLoader([Count, Pass, Drop]));
  const msOf = await compare(
    {
      processorsShort: () => runProcessors(driver, 1),
      processorsLong: () => runProcessors(driver, 1 + HOPS),
      streamsShort: () => runStreams(1),
      streamsLong: () => runStreams(1 + HOPS),
    },
    runs,
  );
  const nanoseconds = (extraMs: number): number => (extraMs * 1e6) / (ITEMS * HOPS);
  const ours = nanoseconds(msOf("processorsLong") - msOf("processorsShort"));
  const theirs = nanoseconds(msOf("streamsLong") - msOf("streamsShort"));
  const row = ["Hop", ours.toFixed(0), theirs.toFixed(0), (ours / theirs).toFixed(2)];
  printReport(markdownTable(["", "Millrace (ns)", "Node stream (ns)", "Ratio"], [row]), [
    `A hop is a push, a pull, the prepares on both sides and one \`work\`. Runs: ${runs}, after ${WARM_UPS} warm-ups. Medians.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
  ]);
  return true;
}
