/** Text that is HTML already. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = string | number | Markup | readonly Part[];

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (typeof part === "object") return part.map(sourceOf).join("");
  return String(part).replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`);
}

/** A template whose values stay text, in an element or a quoted attribute, unless they are `Markup`. */
export function html(literals: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  return new Markup(literals.reduce((source, literal, i) => source + sourceOf(parts[i - 1]!) + literal));
}

/** A script that calls `view` on `data` in the browser. Only its text travels, so it may use no name from outside. */
export function scriptOf<Data>(view: (data: Data) => void, data: Data): Markup {
  const code = view.toString();
  // A bundler that keeps names wraps inner functions in a call of a helper, which stays behind.
  const helpers = [...new Set(code.match(/\b__name\d*\b/g))].map((name) => `const ${name} = (it) => it;`);
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  return new Markup(`<script>{${helpers.join("")}(${code})(${json});}</script>`);
}
