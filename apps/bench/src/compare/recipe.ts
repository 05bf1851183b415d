/**
 * A way to make an expression, written `SORT: TEXT`, or `SORT! TEXT` if some values make it fail. In the text,
 * `{a|b}` is a choice of words, `{int}` is an expression, `{=int}` a literal and `{int x=string}` a lambda's body.
 * `T` is one scalar sort throughout a recipe, `K` one that is fit for a key, and `E` and `F` sorts of elements.
 */
export interface Recipe {
  readonly result: string;
  readonly mayFail: boolean;
  readonly text: string;
}

/** One on each line. */
export function recipes(lines: string): Recipe[] {
  return Array.from(lines.matchAll(/^ *(\S+)([:!]) (.*)$/gm), ([, result, mark, text]) => ({
    result: result!,
    mayFail: mark === "!",
    text: text!,
  }));
}
