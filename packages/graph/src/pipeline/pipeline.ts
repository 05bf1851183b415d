import type { Header } from "@millrace/chunk";
import type { ProcessorSpec } from "./spec.js";

/** The step of a plan that made a processor, and which of that step's stages it belongs to. */
export interface StepTag {
  readonly id: number;
  readonly name: string;
  readonly stage: number;
}

export interface TaggedSpec extends ProcessorSpec {
  readonly step?: StepTag | undefined;
}

/** One port of one processor, by their numbers. */
export interface Endpoint {
  readonly node: number;
  readonly port: number;
}

export interface Link {
  readonly from: Endpoint;
  readonly to: Endpoint;
  readonly header: Header;
}

/** Processors with every port connected. It is plain data, knows nothing of threads, and can be run many times. */
export interface Pipeline {
  readonly processors: readonly TaggedSpec[];
  readonly links: readonly Link[];
  /** The most threads that it can use. */
  readonly threads: number;
}
