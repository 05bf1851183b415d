export type { Frame, WindowEvaluator, WindowShape } from "./definition.js";
export { compileFrames, hasOffset } from "./frames.js";
export * from "./window-call.js";
