// The entry of the bundle that is rewritten: what the simulator drives, and the classes that its checks watch.
export { Heap } from "@millrace/chunk/internal";
export { ExecutingGraph, GraphReplica } from "@millrace/graph/internal";
export { InputEnd, OutputEnd } from "@millrace/port";
export { Allocator } from "../../../../packages/chunk/src/heap/allocator.js";
export { OutputQueue } from "../../../../packages/executor/src/front-ends/lazy-output-format.js";
export { Board } from "../../../../packages/executor/src/pool/board.js";
export { Dispatcher } from "../../../../packages/executor/src/query/dispatcher.js";
export { Execution } from "../../../../packages/executor/src/query/execution.js";
export { Lane } from "../../../../packages/executor/src/query/lane.js";
export { QueryState } from "../../../../packages/executor/src/query/query-state.js";
export { TaskQueue } from "../../../../packages/executor/src/query/task-queue.js";
export { PortQueue } from "../../../../packages/graph/src/routers/port-queue.js";
export { Edge } from "../../../../packages/graph/src/scheduling/edge.js";
export { NodeWord } from "../../../../packages/graph/src/scheduling/node-word.js";
export { outside } from "../pipelines/quirks.js";
export { World } from "./world.js";
