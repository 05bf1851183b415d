export { invariant, notImplemented } from "./errors.js";
