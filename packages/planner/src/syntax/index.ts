export type * from "./ast.js";
export { columnNameOf } from "./column-name.js";
export { bytesOf, textOf } from "./literals.js";
export { parseScript, parseStatement } from "./parser.js";
export { errorAt } from "./source.js";
