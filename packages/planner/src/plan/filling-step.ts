import type { Filling } from "@millrace/processors/internal";
import type { Step, StepBase } from "./step.js";

/** WITH FILL. Its input is sorted. */
export interface FillingStep extends StepBase, Filling {
  readonly kind: "filling";
  readonly input: Step;
}

export function fillingStep(input: Step, { prefix, keys, interpolations }: Filling): FillingStep {
  return {
    kind: "filling",
    name: "Filling",
    description: "",
    header: input.header,
    input,
    prefix,
    keys,
    interpolations,
  };
}
