export { concatRows } from "./columns/concat.js";
export { gatherColumn, gatherRows } from "./columns/gather.js";
export { compile, type Kernel } from "./emitter/compile.js";
export type { MemoryType, ValueType } from "./emitter/opcodes.js";
export { type Label, Routine, Variable } from "./emitter/routine.js";
export { literal, type Operand, registerType, Term } from "./emitter/term.js";
export { type FixedModule, kernelsOf } from "./fixed-module.js";
export { columnsModule } from "./generated/columns.js";
export { stringsModule } from "./generated/strings.js";
