import { MillraceError } from "@millrace/chunk";
import { isInteger, type Scalar } from "@millrace/chunk/internal";
import { call } from "../expression/call.js";
import { constant, type Expr } from "../expression/expr.js";
import { checkTypes, constantValue } from "../signature.js";
import type { ScalarFunction, ValuesOverload } from "./definition.js";
import { checkSize, type ValueSignature } from "./text/byte-strings.js";
import { Regexp } from "./text/regexp.js";
import { FLAG, isString, SIZE, STRING } from "./text/views.js";

type Compute = (text: string, regexp: Regexp, third: Scalar | undefined) => Scalar;

interface RegexpSignature extends ValueSignature {
  readonly needsConstant?: true;
  /** The code for a pattern that does not compile. */
  readonly errorCode?: string;
}

/** Binds a function whose second argument is a pattern. A constant one is checked here, and compiled once. */
function bindRegexp(signature: RegexpSignature, args: readonly Expr[], compute: Compute): ValuesOverload {
  const { name, takes = [isString], gives = STRING, errorCode = "CANNOT_COMPILE_REGEXP" } = signature;
  checkTypes(name, args, ...takes);
  const isConstant = signature.needsConstant || args[1]!.kind === "constant";
  let regexp = isConstant ? new Regexp(String(constantValue(name, args, 1) ?? ""), errorCode) : undefined;
  return {
    type: gives,
    values: ([text, pattern, third]) => {
      if (!regexp || regexp.pattern !== pattern) regexp = new Regexp(String(pattern), errorCode);
      return compute(String(text), regexp, third);
    },
  };
}

function withRegexp(signature: RegexpSignature, compute: Compute): ScalarFunction {
  return { ...signature, bind: (args) => bindRegexp(signature, args, compute) };
}

const match: ScalarFunction = {
  name: "match",
  aliases: ["REGEXP_MATCHES"],
  arity: 2,
  bind: (args) => {
    const pattern = args[1]!;
    checkTypes("match", args, isString);
    // Plain text needs only the substring search, which is far faster.
    const isPlain = pattern.kind === "constant" && !/[\\^$.|?*+()[\]{}]/.test(String(pattern.value));
    if (isPlain) return call("greater", [call("position", args), constant(0n, SIZE)]);
    return bindRegexp({ ...match, gives: FLAG }, args, (text, regexp) => Number(regexp.test(text)));
  },
};

function firstMatch(text: string, regexp: Regexp, group: number): string {
  if (group < 0 || group > regexp.groupCount) {
    const message = `The regular expression has no group ${group}: its last is ${regexp.groupCount}`;
    throw new MillraceError("INDEX_OF_POSITIONAL_ARGUMENT_IS_OUT_OF_RANGE", message);
  }
  return regexp.matches(text).next().value?.group(group) ?? "";
}

function countMatches(text: string, regexp: Regexp): bigint {
  let count = 0n;
  for (const { start, end } of regexp.matches(text)) if (end > start) count++;
  return count;
}

/** Literal text and groups' numbers. A backslash names a group by a digit, and before any other byte is dropped. */
function parseReplacement(replacement: string, regexp: Regexp): (string | number)[] {
  return replacement.split(/\\(.)/s).map((piece, i) => {
    if (i % 2 === 0 || !/\d/.test(piece)) return piece;
    if (Number(piece) <= regexp.groupCount) return Number(piece);
    throw new MillraceError("BAD_ARGUMENTS", `The replacement names group ${piece}, which the pattern does not have`);
  });
}

function replacing(name: string, limit: number, ...aliases: string[]): ScalarFunction {
  return withRegexp({ name, aliases, arity: 3, errorCode: "BAD_ARGUMENTS" }, (text, regexp, replacement) => {
    if (regexp.pattern === "") return text;
    const pieces = parseReplacement(String(replacement), regexp);
    let result = "";
    let copied = 0;
    let count = 0;
    for (const { start, end, group } of regexp.matches(text)) {
      result += text.slice(copied, start);
      for (const piece of pieces) {
        result += typeof piece === "string" ? piece : group(piece);
        checkSize(name, result.length);
      }
      copied = end;
      if (++count === limit) break;
    }
    return result + text.slice(copied);
  });
}

export const REGEXP_FUNCTIONS: readonly ScalarFunction[] = [
  match,
  withRegexp({ name: "extract", arity: 2, needsConstant: true }, (text, regexp) =>
    firstMatch(text, regexp, Math.min(regexp.groupCount, 1)),
  ),
  withRegexp(
    {
      name: "regexpExtract",
      aliases: ["REGEXP_EXTRACT", "REGEXP_SUBSTR"],
      arity: [2, 3],
      takes: [isString, isString, isInteger],
      needsConstant: true,
    },
    (text, regexp, group) => firstMatch(text, regexp, Number(group ?? Math.min(regexp.groupCount, 1))),
  ),
  withRegexp({ name: "countMatches", arity: 2, gives: SIZE, needsConstant: true }, countMatches),
  replacing("replaceRegexpOne", 1),
  replacing("replaceRegexpAll", Number.POSITIVE_INFINITY, "REGEXP_REPLACE"),
];
