// Delimited text in two passes: one finds every field, and the other converts a column that a query needs.
export * from "./csv/convert";
export { countLineBreaks, indexRows, splitRow } from "./csv/structure";
export { literalToJson, skipLiteral } from "./csv/literals";
