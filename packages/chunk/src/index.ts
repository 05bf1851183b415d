export { MillraceError } from "./errors.js";
