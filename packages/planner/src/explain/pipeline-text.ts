import type { ProcessorSpec } from "@millrace/graph";
import type { BuiltPlan } from "../pipeline/build.js";
import type { Step } from "../plan/step.js";
import { inputsOf } from "../plan/tree.js";

const INDENT = "  ";

/** Neighbouring processors with one name. */
interface Run {
  readonly first: ProcessorSpec;
  count: number;
}

/** EXPLAIN PIPELINE: each step, then its processors from the last made to the first. */
export function pipelineLines(plan: Step, { pipe, steps }: BuiltPlan): string[] {
  const runsByStep = new Map(steps.map((step): [Step, Run[]] => [step, []]));
  for (const processor of pipe.processors) {
    const runs = runsByStep.get(steps[processor.step!.id]!)!;
    const last = runs.at(-1);
    if (last?.first.name === processor.name) last.count++;
    else runs.push({ first: processor, count: 1 });
  }

  const lines: string[] = [];
  const print = (step: Step, depth: number): void => {
    const runs = runsByStep.get(step)!.toReversed();
    lines.push(`${INDENT.repeat(depth)}(${step.name})`);
    for (const [level, run] of runs.entries()) lines.push(INDENT.repeat(depth + level) + runText(run));
    for (const input of inputsOf(step)) print(input, depth + Math.max(1, runs.length));
  };
  print(plan, 0);
  return lines;
}

function runText({ first: { name, inputs, outputs }, count }: Run): string {
  const ports = inputs.length === 1 && outputs.length === 1 ? "" : ` ${inputs.length} → ${outputs.length}`;
  return name + (count > 1 ? ` × ${count}` : "") + ports;
}
