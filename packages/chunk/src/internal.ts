export { invariant, notImplemented } from "./errors.js";
export { nearestName } from "./suggest.js";
