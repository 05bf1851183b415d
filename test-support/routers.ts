// Plays the neighbours of one router, making their moves and preparing it in a generated order.
import { type Header, toHeader } from "@millrace/chunk";
import { Account, buildColumn, Chunk, Heap, type Sequence } from "@millrace/chunk/internal";
import { PipelineBuilder, Processor, type ProcessorSpec, type Status } from "@millrace/graph";
import {
  describe,
  ExecutingGraph,
  GRAPH_PROCESSORS,
  type GraphNode,
  GraphReplica,
  type Runtime,
} from "@millrace/graph/internal";
import fc from "fast-check";
import { expect } from "vitest";

export const header: Header = toHeader({ id: "UInt8" });
const heap = Heap.create(2 ** 24);

export interface Scene {
  /** For each input, the ids of its chunks. They rise, and no two in the scene are equal. */
  readonly chunks: readonly (readonly number[])[];
  /** For each output, how many chunks it takes before it closes. */
  readonly quotas: readonly number[];
  readonly seed: number;
}

/** What the neighbours have seen so far. */
export interface Outcome {
  /** The ids that each output gave. */
  readonly received: number[][];
  /** Whether each input is being asked for data, and whether its stream is over. */
  readonly inputs: readonly { readonly isAsked: boolean; readonly isOver: boolean }[];
}

export function scenes(inputs: number, outputs: number, mayClose: boolean): fc.Arbitrary<Scene> {
  const quota = mayClose ? fc.oneof(fc.constant(Infinity), fc.nat(3)) : fc.constant(Infinity);
  return fc.record({
    chunks: fc
      .array(fc.nat(inputs - 1), { maxLength: 10 })
      .map((ports) =>
        Array.from({ length: inputs }, (_, port) => [...ports.keys()].filter((id) => ports[id] === port)),
      ),
    quotas: fc.array(quota, { minLength: outputs, maxLength: outputs }),
    seed: fc.integer({ min: 1, max: 2 ** 30 }),
  });
}

let nextMove: (() => void) | undefined;

class Neighbour extends Processor {
  static readonly kind = "Neighbour";

  prepare(): Status {
    const move = nextMove;
    nextMove = undefined;
    move?.();
    return "NeedData";
  }
}

/**
 * Runs a scene until nobody can move, calling `watch` after each prepare of the router. It checks that the router
 * then has finished and that no chunk has leaked. A chunk's id is also its range in the order.
 */
export function play(spec: ProcessorSpec, scene: Scene, watch?: (outcome: Outcome) => void): number[][] {
  const account = Account.open(heap);
  const replica = GraphReplica.create(account, surround(spec).build(), false);
  const [router, ...neighbours] = replica.allNodes();
  const producers = neighbours.slice(0, spec.inputs.length);
  const consumers = neighbours.slice(spec.inputs.length);
  const graph = new ExecutingGraph(replica, {
    // The router is left waiting, as if on another thread, so that several moves can come between its prepares.
    canCall: (node) => node !== router,
    codeOf: ({ spec: { kind } }) => ({ type: classOf(kind), imports: [] }),
    // Routers ask nothing of their runtime.
    runtimeOf: () => ({}) as Runtime,
    onBuilt: () => {},
    runUserCode: (call) => call(),
    isStopped: () => false,
    sendHint: () => {},
  });

  let { seed } = scene;
  const random = (count: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % count;
  };
  const left = scene.chunks.map((ids) => [...ids]);
  const received = consumers.map((): number[] => []);
  const isAsking = consumers.map(() => false);

  const moveOfProducer = ({ outputs: [output] }: GraphNode, port: number): (() => void) | undefined => {
    // Half the producers finish as soon as they have nothing left, and half only when asked for more.
    const isEager = (scene.seed >> port) % 2 === 0;
    const ids = left[port]!;
    if (output!.isFinished()) return undefined;
    if (ids.length === 0) return isEager || output!.canPush() ? () => output!.finish() : undefined;
    return output!.canPush() ? () => output!.push(chunkOf(account, ids.shift()!)) : undefined;
  };
  const moveOfConsumer = ({ inputs: [input] }: GraphNode, port: number): (() => void) | undefined => {
    if (input!.isFinished()) return undefined;
    if (received[port]!.length >= scene.quotas[port]!) return () => input!.close();
    if (isAsking[port] && !input!.hasData()) return undefined;
    return () => {
      const hadAsked = isAsking[port];
      isAsking[port] = !hadAsked || random(2) === 0;
      if (!hadAsked) return input!.setNeeded();
      const chunk = input!.pull(!isAsking[port]);
      received[port]!.push(heap.u8[chunk.columns[0]!.values]!);
      chunk.release();
    };
  };

  for (;;) {
    const moves = [...producers.map(moveOfProducer), ...consumers.map(moveOfConsumer)];
    const able = [...neighbours.filter((_, i) => moves[i]), ...graph.forwarded];
    if (able.length === 0) break;
    const node = able[random(able.length)]!;
    if (node === router) graph.forwarded.pop();
    else node.word.claim();
    nextMove = moves[neighbours.indexOf(node)];
    graph.update(node);
    account.sweep();
    if (node !== router) continue;
    const inputs = producers.map(({ outputs: [output] }, port) => ({
      isAsked: output!.isNeeded() && !output!.isFinished(),
      isOver: router.inputs[port]!.isFinished(),
    }));
    watch?.({ received, inputs });
  }

  expect(
    router!.inputs.every((input) => input.isFinished()),
    "every input finished",
  ).toBe(true);
  expect(
    router!.outputs.every((output) => output.isFinished()),
    "every output finished",
  ).toBe(true);
  replica.releaseUndelivered();
  expect(account.close(), "leaked bytes").toBe(0);
  return received;
}

function surround(spec: ProcessorSpec): PipelineBuilder {
  const builder = new PipelineBuilder();
  const { inputs, outputs } = builder.add(spec);
  for (const to of inputs) builder.connect(builder.add(describe(Neighbour, { outputs: [header] })).outputs[0]!, to);
  for (const from of outputs) builder.connect(from, builder.add(describe(Neighbour, { inputs: [header] })).inputs[0]!);
  return builder;
}

function classOf(kind: string | undefined): typeof Neighbour {
  // Each class gets the options that `describe` checked for it.
  return (GRAPH_PROCESSORS.find((type) => type.kind === kind) ?? Neighbour) as typeof Neighbour;
}

function chunkOf(account: Account, id: number): Chunk {
  const sequence: Sequence = { range: id, index: 0, last: true };
  const columns = [buildColumn(account, header[0]!.type, 1, () => id)];
  return Chunk.create(account, header, { rows: 1, columns }, sequence);
}
