import type { Pipeline } from "@millrace/graph";
import type { PlanContext } from "@millrace/planner";
import type { Session } from "../session.js";

/** What the run of a statement lends to its command. */
export interface CommandHost {
  readonly session: Session;
  plan<T>(make: (context: PlanContext) => Promise<T>): Promise<T>;
  /** Runs a pipeline to its end, under the statement's limits. */
  execute(pipeline: Pipeline, isSmall: boolean): Promise<void>;
}
