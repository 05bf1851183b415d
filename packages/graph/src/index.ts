export type { Batch, BatchLike, Columns, Header, HeaderLike, Row } from "@millrace/chunk";
export { type NodeRef, PipelineBuilder, type PortRef } from "./pipeline/builder.js";
export { Pipe, type Stream, type StreamPosition } from "./pipeline/pipe.js";
export type { Pipeline, StepTag } from "./pipeline/pipeline.js";
export type { Placement, ProcessorSpec } from "./pipeline/spec.js";
export type { InputPort, OutputPort } from "./processor/ports.js";
export { Processor, type ProcessorContext } from "./processor/processor.js";
export type { Status } from "./processor/status.js";
export type { Expansion } from "./scheduling/expansion.js";
