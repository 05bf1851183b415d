import type { Step } from "./step.js";

export function inputsOf(step: Step): readonly Step[] {
  return step.kind === "read" ? [] : [step.input];
}

/** The step over other inputs, which must have the headers of those that they replace. */
export function mapInputs(step: Step, replace: (input: Step) => Step): Step {
  if (step.kind === "read") return step;
  const input = replace(step.input);
  return input === step.input ? step : { ...step, input };
}

/** All the steps of a plan, each before its inputs. */
export function stepsOf(plan: Step): Step[] {
  const steps = [plan];
  for (const step of steps) for (const input of inputsOf(step)) steps.push(input);
  return steps;
}
