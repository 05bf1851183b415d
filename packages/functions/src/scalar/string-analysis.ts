import { dataType, type Scalar } from "@millrace/chunk/internal";
import type { Expr } from "../expression/expr.js";
import { checkTypes } from "../signature.js";
import type { EmittedOverload, ScalarFunction } from "./definition.js";
import { checkSize, isValidUtf8, onText } from "./text/byte-strings.js";
import { ask, FLAG, isString, SIZE } from "./text/views.js";

const MAX_EDITED_BYTES = 1 << 16;
const CRC32_POLYNOMIAL = 0xedb88320;
/** The digit of each letter from A to Z. Those with 0 are not written, but part two equal digits. */
const SOUNDEX_DIGITS = "01230120022455012623010202";

function crc32(text: string): number {
  let crc = ~0;
  for (let i = 0; i < text.length; i++) {
    crc ^= text.charCodeAt(i);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (CRC32_POLYNOMIAL & -(crc & 1));
  }
  return ~crc >>> 0;
}

function editDistance(text: string, otherText: Scalar): bigint {
  const other = String(otherText);
  checkSize("editDistance", Math.max(text.length, other.length), MAX_EDITED_BYTES);
  // From the part of `text` read so far to each prefix of `other`.
  const distances = Uint32Array.from({ length: other.length + 1 }, (_, length) => length);
  for (let i = 0; i < text.length; i++) {
    let diagonal = distances[0]!++;
    for (let j = 0; j < other.length; j++) {
      const substituted = diagonal + (text.charCodeAt(i) === other.charCodeAt(j) ? 0 : 1);
      diagonal = distances[j + 1]!;
      distances[j + 1] = Math.min(substituted, diagonal + 1, distances[j]! + 1);
    }
  }
  return BigInt(distances[other.length]!);
}

function soundex(text: string): string {
  const letters = text.replace(/[^a-zA-Z]/g, "").toUpperCase();
  if (letters === "") return "0000";
  const digits = letters.replace(/./g, (letter) => SOUNDEX_DIGITS[letter.charCodeAt(0) - "A".charCodeAt(0)]!);
  const distinct = digits.replace(/(.)\1+/g, "$1");
  return (letters[0] + distinct.slice(1).replaceAll("0", "")).padEnd(4, "0").slice(0, 4);
}

function bindHasToken(args: readonly Expr[]): EmittedOverload {
  checkTypes("hasToken", args, isString);
  return {
    type: FLAG,
    canFail: true,
    emit: (row, [text, token]) => {
      const message = "A token cannot hold a separator";
      row.failIf(ask(row.routine, "isToken", token!.value).isZero(), { code: "BAD_ARGUMENTS", message });
      return ask(row.routine, "hasToken", text!.value, token!.value);
    },
  };
}

export const STRING_ANALYSIS_FUNCTIONS: readonly ScalarFunction[] = [
  onText({ name: "ascii", anyCase: true, arity: 1, gives: dataType("Int32") }, (text) => text.charCodeAt(0) || 0),
  onText({ name: "CRC32", anyCase: true, arity: 1, gives: dataType("UInt32") }, crc32),
  onText({ name: "editDistance", aliases: ["levenshteinDistance"], arity: 2, gives: SIZE }, editDistance),
  { name: "hasToken", arity: 2, bind: bindHasToken },
  onText({ name: "isValidUTF8", arity: 1, gives: FLAG }, (text) => Number(isValidUtf8(text))),
  onText({ name: "soundex", anyCase: true, arity: 1 }, soundex),
];
