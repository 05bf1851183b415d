export type { Carry, Frame, WindowEvaluator, WindowShape } from "./definition.js";
export { compileFrames, hasOffset } from "./frames.js";
export type { Reach } from "./reach.js";
export * from "./window-call.js";
