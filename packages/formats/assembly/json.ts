// JSON in two passes: one checks all of the text and lists its tokens, and the other converts those that a query needs.
export { countElements, findMembers, firstOutside, kindsOf, listElements } from "./json/containers";
export * from "./json/convert";
export { scanRows } from "./json/scan";
