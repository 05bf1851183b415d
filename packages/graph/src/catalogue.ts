import type { RegisteredClass } from "./processor/processor.js";
import { Concat } from "./routers/concat.js";
import { EmptySink, NullSink, NullSource } from "./routers/null-ends.js";
import { OrderedMerge } from "./routers/ordered-merge.js";
import { Resize } from "./routers/resize.js";

/** The processors that every executor has. */
export const GRAPH_PROCESSORS: readonly RegisteredClass[] = [
  Concat,
  EmptySink,
  NullSink,
  NullSource,
  OrderedMerge,
  Resize,
];
