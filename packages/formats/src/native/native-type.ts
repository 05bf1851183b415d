import { type DataType, MillraceError, parseType, typeName } from "@millrace/chunk";
import { childTypes, dataType, isNested, MAX_TYPE_DEPTH, toByteString } from "@millrace/chunk/internal";
import { ensure } from "../columnar/byte-source.js";

/** How a column is serialised, with the type that it is read as. */
export type NativeType = { readonly type: DataType; readonly parts: readonly NativeType[] } & (
  | { readonly kind: "plain" | "Nullable" | "LowCardinality" | "list" | "Tuple" | "UUID" }
  | { readonly kind: "FixedString"; readonly length: number }
  | { readonly kind: "Enum"; readonly width: number; readonly names: ReadonlyMap<number, string> }
);

const STRING = dataType("String");
const ELEMENT_NAME = /^(`(?:[^`\\]|\\.)*`|\w+) +(?=\w)/s;
const ESCAPES: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };

export function parseNativeType(text: string, depth = 1): NativeType {
  if (depth > MAX_TYPE_DEPTH)
    throw new MillraceError("TOO_DEEP_RECURSION", `A type nests more than ${MAX_TYPE_DEPTH} deep`);
  const [, name = text, inside = ""] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  const args = splitArguments(inside);
  switch (name) {
    case "UUID":
      return { kind: name, type: STRING, parts: [] };
    case "FixedString":
      ensure(/^[1-9]\d{0,7}$/.test(inside), "a FixedString has no length");
      return { kind: name, length: Number(inside), type: STRING, parts: [] };
    case "Enum8":
    case "Enum16":
      return {
        kind: "Enum",
        width: name === "Enum8" ? 1 : 2,
        names: new Map(args.map(enumEntry)),
        type: STRING,
        parts: [],
      };
    case "LowCardinality": {
      const inner = parseNativeType(inside, depth + 1);
      return { kind: name, type: inner.type, parts: [inner] };
    }
    case "Nullable":
    case "Array":
    case "Map":
    case "Tuple": {
      const labels = args.map((arg) => (name === "Tuple" && ELEMENT_NAME.exec(arg)?.[0]) || "");
      const parts = args.map((arg, i) => parseNativeType(arg.slice(labels[i]!.length), depth + 1));
      const type = parseType(`${name}(${parts.map((part, i) => labels[i] + typeName(part.type)).join(", ")})`);
      if (name === "Nullable" || name === "Tuple") return { kind: name, type, parts };
      return {
        kind: "list",
        type,
        parts: name === "Map" ? [{ kind: "Tuple", type: childTypes(type)[0]!, parts }] : parts,
      };
    }
    default: {
      const type = parseType(text);
      ensure(!type.nullable && !isNested(type), "a type is not spelt as ClickHouse writes it");
      return { kind: "plain", type, parts: [] };
    }
  }
}

function splitArguments(text: string): string[] {
  const args: string[] = [];
  let [start, depth, quote] = [0, 0, ""];
  for (let at = 0; at < text.length; at++) {
    const character = text[at]!;
    if (character === "\\") at++;
    else if (quote) quote = character === quote ? "" : quote;
    else if (character === "'" || character === "`") quote = character;
    else if (character === "(") depth++;
    else if (character === ")") depth--;
    else if (character === "," && depth === 0) {
      args.push(text.slice(start, at).trim());
      start = at + 1;
    }
  }
  return text === "" ? [] : [...args, text.slice(start).trim()];
}

function enumEntry(text: string): [value: number, name: string] {
  const [, name, value] = /^'(.*)' = (-?\d+)$/s.exec(text) ?? [];
  ensure(name !== undefined, "an Enum has a wrong entry");
  return [Number(value), toByteString(name.replace(/\\(.)/gs, (_, escaped: string) => ESCAPES[escaped] ?? escaped))];
}
