import { bytesOf, lengthOf } from "./view";

@inline
export function mix(hash: u64, word: u64): u64 {
  const product = (hash ^ word) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

/** Hashes a string that is too long to lie in its view. Two chains of multiplications run side by side. */
export function hashLongString(view: usize): u64 {
  const length = lengthOf(view);
  const start = bytesOf(view);
  const end = start + length;
  let low: u64 = length;
  let high: u64 = 0x2545f4914f6cdd1d;
  let at = start;
  for (; at + 16 < end; at += 16) {
    low = mix(low, load<u64>(at));
    high = mix(high, load<u64>(at, 8));
  }
  // The last 16 bytes overlap the ones before, so that nothing past the end is read.
  low = mix(low, load<u64>(length < 16 ? start : end - 16));
  return mix(mix(high, load<u64>(end - 8)), rotl<u64>(low, 21));
}
