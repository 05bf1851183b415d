import { parse } from "acorn";

/**
 * Puts `...null` at the start of each object literal of the form `{ ...base, more }`, which changes no value.
 *
 * The V8 of Node 20 gives every object from such a literal a hidden class of its own. That takes over a microsecond,
 * and code that reads those objects is optimised and thrown away again and again. A later spread has no such fault.
 */
export function withSteadyShapes(code: string): string {
  const starts: number[] = [];
  const visit = (node: unknown): void => {
    if (typeof node !== "object" || node === null) return;
    if ("properties" in node && "type" in node && node.type === "ObjectExpression" && Array.isArray(node.properties)) {
      const [first, second] = node.properties;
      if (second && first.type === "SpreadElement") starts.push(first.start);
    }
    for (const child of Object.values(node)) visit(child);
  };
  visit(parse(code, { ecmaVersion: "latest", sourceType: "module" }));
  starts.sort((a, b) => a - b);
  return [0, ...starts].map((start, i) => code.slice(start, starts[i])).join("...null,");
}
