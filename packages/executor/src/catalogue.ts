import { GRAPH_PROCESSORS, type RegisteredClass } from "@millrace/graph/internal";
import { LazyOutputFormat } from "./front-ends/lazy-output-format.js";
import { PushingSource } from "./front-ends/pushing-executor.js";

/** The processors that any pipeline may need, whatever else it is made of. */
export const EXECUTOR_PROCESSORS: readonly RegisteredClass[] = [...GRAPH_PROCESSORS, LazyOutputFormat, PushingSource];
