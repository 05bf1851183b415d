// An LZ4 block: sequences of a token, literals and a match. The last one ends after its literals.
import { copyBytes } from "../../../kernels/assembly/lib/view";
import { copyMatch } from "./match";

const MIN_MATCH: u64 = 4;
/** A length of this value goes on in the following bytes, up to the first that is not 255. */
const CONTINUED: u64 = 15;

/** Decodes at `out`, and returns where that ended, or 0 for damage. Matches may reach back to `window`. */
export function decodeLz4(source: usize, sourceEnd: usize, window: usize, out: usize, targetEnd: usize): usize {
  while (source < sourceEnd) {
    const token = <u64>load<u8>(source++);
    let literals = token >> 4;
    for (let more = literals == CONTINUED; more; more = load<u8>(source++) == 255) {
      if (source == sourceEnd) return 0;
      literals += load<u8>(source);
    }
    if (literals > <u64>min(sourceEnd - source, targetEnd - out)) return 0;
    copyBytes(out, source, <u32>literals);
    source += <u32>literals;
    out += <u32>literals;
    if (sourceEnd - source < 2) return source == sourceEnd ? out : 0;

    const offset = <u32>load<u16>(source);
    source += 2;
    let length = (token & 15) + MIN_MATCH;
    for (let more = (token & 15) == CONTINUED; more; more = load<u8>(source++) == 255) {
      if (source == sourceEnd) return 0;
      length += load<u8>(source);
    }
    if (offset - 1 >= <u32>(out - window) || length > <u64>(targetEnd - out)) return 0;
    copyMatch(out, offset, <u32>length);
    out += <u32>length;
  }
  return 0;
}
