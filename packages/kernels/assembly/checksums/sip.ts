// SipHash-2-4 with a key of zeros.

export function sip(start: usize, length: u32): u64 {
  let v0: u64 = 0x736f6d6570736575;
  let v1: u64 = 0x646f72616e646f6d;
  let v2: u64 = 0x6c7967656e657261;
  let v3: u64 = 0x7465646279746573;
  const wholeWords = length >> 3;
  const rest = load<u64>(start + 8 * wholeWords) & (((<u64>1) << (8 * <u64>(length & 7))) - 1);
  const lastWord = rest | ((<u64>length) << 56);

  // After the last word comes one more turn, which takes in nothing and has twice the rounds.
  for (let turn: u32 = 0; turn <= wholeWords + 1; turn++) {
    const isFinal = turn > wholeWords;
    const word = turn < wholeWords ? load<u64>(start + 8 * turn) : isFinal ? 0 : lastWord;
    v3 ^= word;
    if (isFinal) v2 ^= 0xff;
    for (let rounds = isFinal ? 4 : 2; rounds > 0; rounds--) {
      v0 += v1;
      v2 += v3;
      v1 = rotl(v1, 13) ^ v0;
      v3 = rotl(v3, 16) ^ v2;
      v0 = rotl(v0, 32) + v3;
      v2 += v1;
      v1 = rotl(v1, 17) ^ v2;
      v3 = rotl(v3, 21) ^ v0;
      v2 = rotl(v2, 32);
    }
    v0 ^= word;
  }
  return v0 ^ v1 ^ v2 ^ v3;
}
