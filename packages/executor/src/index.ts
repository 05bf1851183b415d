export { MillraceError } from "@millrace/chunk";
export { Executor } from "./executor.js";
export type { PullingExecutor } from "./front-ends/pulling-executor.js";
export type { PushingExecutor } from "./front-ends/pushing-executor.js";
export type { Limits, OverflowMode, Progress, RunOptions } from "./query/options.js";
export type { ProcessorProfile, Profile, ThreadProfile } from "./query/profile.js";
export type { ExecutorOptions } from "./runner.js";
