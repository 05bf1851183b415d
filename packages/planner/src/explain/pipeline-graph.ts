import { describe, dotString, NullSink } from "@millrace/graph/internal";
import type { BuiltPlan } from "../pipeline/build.js";

interface Box {
  readonly id: number;
  readonly name: string;
  readonly step: number;
  count: number;
}

/** EXPLAIN PIPELINE graph = 1: Graphviz's DOT, with a cluster for each step. If `isCompact`, twins share a box. */
export function graphLines({ pipe, steps }: BuiltPlan, isCompact: boolean): string[] {
  const boxes = new Map<string, Box>();
  const boxOf = pipe.processors.map(({ name, step }, id) => {
    const key = isCompact ? JSON.stringify([name, step]) : String(id);
    const box = boxes.get(key) ?? { id, name, step: step!.id, count: 0 };
    box.count++;
    boxes.set(key, box);
    return box;
  });

  // Only a whole pipeline lists its connections. The sinks that make it one come last, and are not drawn.
  const { links } = pipe.to(({ header }) => describe(NullSink, { inputs: [header] }));
  const arrows = new Map<string, number>();
  for (const { from, to } of links.filter((link) => link.to.node < boxOf.length)) {
    const arrow = `n${boxOf[from.node]!.id} -> n${boxOf[to.node]!.id}`;
    arrows.set(arrow, (arrows.get(arrow) ?? 0) + 1);
  }

  const times = (count: number): string => (count > 1 ? ` × ${count}` : "");
  const clusters = steps.flatMap(({ name }, id) => {
    const own = [...boxes.values()].filter(({ step }) => step === id);
    const lines = own.map((box) => `    n${box.id} [label=${dotString(box.name + times(box.count))}];`);
    return own.length > 0 ? [`  subgraph cluster_${id} {`, `    label=${dotString(name)};`, ...lines, "  }"] : [];
  });
  return [
    ...["digraph {", '  rankdir="LR";', "  node [shape=box];"],
    ...clusters,
    ...[...arrows].map(([arrow, count]) => `  ${arrow}${count > 1 ? ` [label="× ${count}"]` : ""};`),
    "}",
  ];
}
