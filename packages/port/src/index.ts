export { InputEnd } from "./input-end.js";
export { OutputEnd } from "./output-end.js";
export { type BumpListener, inspectPort, MAX_HANDLE, PortError, type PortState } from "./state-word.js";
