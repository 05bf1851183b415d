import type { RegisteredClass } from "./processor/processor.js";
import { Concat } from "./routers/concat.js";
import { Copy } from "./routers/copy.js";
import { DelayedPorts } from "./routers/delayed-ports.js";
import { Fork } from "./routers/fork.js";
import { EmptySink, NullSink, NullSource } from "./routers/null-ends.js";
import { OrderedMerge } from "./routers/ordered-merge.js";
import { Resize } from "./routers/resize.js";

import { StrictResize } from "./routers/strict-resize.js";

import { UserSink } from "./user/user-sink.js";
import { UserSource } from "./user/user-source.js";
import { UserTransform } from "./user/user-transform.js";

/** The processors that every executor has. */
export const GRAPH_PROCESSORS: readonly RegisteredClass[] = [
  Concat,
  Copy,
  DelayedPorts,
  EmptySink,
  Fork,
  NullSink,
  NullSource,
  OrderedMerge,
  Resize,
  StrictResize,
  UserSink,
  UserSource,
  UserTransform,
];
