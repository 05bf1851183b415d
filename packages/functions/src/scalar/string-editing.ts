import { MillraceError } from "@millrace/chunk";
import { fromByteString, isInteger, type Scalar, toByteString } from "@millrace/chunk/internal";
import { call } from "../expression/call.js";
import { constant, type Expr, textConstant } from "../expression/expr.js";
import { checkTypes, constantValue, type Signature } from "../signature.js";
import type { ScalarFunction } from "./definition.js";
import { charactersOf, checkSize, isAscii, onText } from "./text/byte-strings.js";
import { isString, STRING } from "./text/views.js";

/** ClickHouse's limit on a padded length, and on a number of repeats. */
const MAX_COUNT = 1_000_000;

function badArguments(message: string): MillraceError {
  return new MillraceError("BAD_ARGUMENTS", message);
}

function padding(names: Omit<Signature, "arity">, side: "left" | "right", split: typeof charactersOf): ScalarFunction {
  return onText({ ...names, arity: [2, 3], takes: [isString, isInteger, isString] }, (text, count, filler) => {
    const length = Number(count);
    if (length < 0) {
      throw new MillraceError("INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE", `Cannot pad to a length of ${length}`);
    }
    checkSize(names.name, length, MAX_COUNT);
    const kept = split(text).slice(0, length);
    const cycle = split(String(filler || " "));
    const added = Array.from({ length: length - kept.length }, (_, i) => cycle[i % cycle.length]);
    return (side === "left" ? [...added, ...kept] : [...kept, ...added]).join("");
  });
}

function bytesOf(text: string): string[] {
  return text.split("");
}

function repeat(text: string, times: Scalar): string {
  const count = Math.max(Number(times), 0);
  checkSize("repeat", count, MAX_COUNT);
  checkSize("repeat", count * text.length);
  return text.repeat(count);
}

function substringIndex(text: string, delimiter: Scalar, count: Scalar): string {
  const separator = String(delimiter);
  if (separator.length !== 1) throw badArguments("The delimiter of substringIndex must be one byte");
  const parts = text.split(separator);
  return (Number(count) < 0 ? parts.slice(Number(count)) : parts.slice(0, Number(count))).join(separator);
}

function overlay(text: string, replacement: Scalar, position: Scalar, length: Scalar = -1): string {
  const inserted = String(replacement);
  const start = Number(position) > 0 ? Number(position) - 1 : Math.max(text.length + Number(position), 0);
  return text.slice(0, start) + inserted + text.slice(start + (Number(length) < 0 ? inserted.length : Number(length)));
}

/** Bytes of `from` that have no partner in `to` are removed. */
function translate(text: string, fromBytes: Scalar, toBytes: Scalar): string {
  const [from, to] = [String(fromBytes), String(toBytes)];
  if (to.length > from.length) throw badArguments("The third argument of translate is longer than the second");
  if (!isAscii(from + to)) throw badArguments("Function translate maps only ASCII characters");
  return text.replace(/./gs, (byte) => (from.includes(byte) ? to.charAt(from.lastIndexOf(byte)) : byte));
}

function initcap(text: string): string {
  return text.replace(/[a-z\d]+/gi, (word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase());
}

/** Each run of invalid bytes becomes one replacement character. */
function toValidUtf8(text: string): string {
  const replacement = toByteString("\ufffd");
  // Decoding marks the faults with that same character, so those that were there before are set aside.
  const repair = (piece: string): string => toByteString(fromByteString(piece).replace(/\ufffd+/g, "\ufffd"));
  return text.split(replacement).map(repair).join(replacement);
}

/** `{}` stands for the next value and `{0}` for the first. A doubled brace stands for itself. */
function bindFormat(args: readonly Expr[]): Expr {
  checkTypes("format", args.slice(0, 1), isString);
  const template = String(constantValue("format", args, 0));
  const tokens: string[] = template.match(/\{\{|\}\}|\{\d*\}|[^{}]+|./gs) ?? [];
  if (tokens.includes("{}") && tokens.some((token) => /^\{\d/.test(token))) {
    throw badArguments("A format cannot number some of its placeholders and not others");
  }
  let next = 0;
  const parts = tokens.map((token) => {
    if (token === "{" || token === "}") throw badArguments("A brace in a format must be doubled, or hold a number");
    if (token === "{{" || token === "}}") return textConstant(token[0]!);
    if (!token.startsWith("{")) return constant(token, STRING);
    const value = args[1 + (token === "{}" ? next++ : Number(token.slice(1, -1)))];
    if (!value) throw badArguments("A format has more placeholders than values");
    return value;
  });
  return call("concat", parts);
}

export const STRING_EDITING_FUNCTIONS: readonly ScalarFunction[] = [
  padding({ name: "leftPad", aliases: ["lpad"] }, "left", bytesOf),
  padding({ name: "rightPad", aliases: ["rpad"] }, "right", bytesOf),
  padding({ name: "leftPadUTF8" }, "left", charactersOf),
  padding({ name: "rightPadUTF8" }, "right", charactersOf),
  onText({ name: "repeat", anyCase: true, arity: 2, takes: [isString, isInteger] }, repeat),
  { name: "space", anyCase: true, arity: 1, bind: ([count]) => call("repeat", [textConstant(" "), count!]) },
  onText({ name: "reverse", anyCase: true, arity: 1 }, (text) => bytesOf(text).reverse().join("")),
  onText({ name: "reverseUTF8", arity: 1 }, (text) => charactersOf(text).reverse().join("")),
  onText({ name: "lowerUTF8", arity: 1 }, (text) => toByteString(fromByteString(text).toLowerCase())),
  onText({ name: "upperUTF8", arity: 1 }, (text) => toByteString(fromByteString(text).toUpperCase())),
  onText({ name: "initcap", anyCase: true, arity: 1 }, initcap),
  onText({ name: "toValidUTF8", arity: 1 }, toValidUtf8),
  onText(
    { name: "substringIndex", aliases: ["SUBSTRING_INDEX"], arity: 3, takes: [isString, isString, isInteger] },
    substringIndex,
  ),
  onText({ name: "overlay", anyCase: true, arity: [3, 4], takes: [isString, isString, isInteger] }, overlay),
  onText({ name: "translate", arity: 3 }, translate),
  { name: "format", arity: [2, Number.POSITIVE_INFINITY], bind: bindFormat },
];
