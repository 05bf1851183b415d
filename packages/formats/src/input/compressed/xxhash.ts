const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
const LANES = 4;
const STRIPE_BYTES = 8 * LANES;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (wrap(value) >> (64n - bits));

/** Spelt out, since V8 uses machine words only where it sees each step cut to 64 bits and each shift constant. */
function round(lane: bigint, word: bigint): bigint {
  const sum = BigInt.asUintN(64, lane + BigInt.asUintN(64, word * 0xc2b2ae3d27d4eb4fn));
  return BigInt.asUintN(64, (BigInt.asUintN(64, sum << 31n) | (sum >> 33n)) * 0x9e3779b185ebca87n);
}

/** Zstandard's checksum, the low half of XXH64, over bytes that come in pieces. */
export class ZstdChecksum {
  length = 0;
  private readonly lanes = BigUint64Array.of(PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1);
  /** Less than a stripe. */
  private rest = Buffer.alloc(0);

  add(piece: Uint8Array): void {
    const { lanes } = this;
    const bytes = Buffer.alloc(this.rest.length + piece.length);
    bytes.set(piece, this.rest.copy(bytes));
    const words = new BigUint64Array(bytes.buffer, 0, LANES * Math.floor(bytes.length / STRIPE_BYTES));
    for (let at = 0; at < words.length; at++) lanes[at % LANES] = round(lanes[at % LANES]!, words[at]!);
    this.rest = bytes.subarray(words.byteLength);
    this.length += piece.length;
  }

  get value(): number {
    const { rest } = this;
    let hash = (this.length < STRIPE_BYTES ? PRIME_5 : this.mergeLanes()) + BigInt(this.length);
    let at = 0;
    for (; at + 8 <= rest.length; at += 8) {
      hash = rotate(hash ^ round(0n, rest.readBigUInt64LE(at)), 27n) * PRIME_1 + PRIME_4;
    }
    for (; at + 4 <= rest.length; at += 4) {
      hash = rotate(hash ^ (BigInt(rest.readUInt32LE(at)) * PRIME_1), 23n) * PRIME_2 + PRIME_3;
    }
    for (const byte of rest.subarray(at)) hash = rotate(hash ^ (BigInt(byte) * PRIME_5), 11n) * PRIME_1;
    hash = wrap(hash);
    hash = wrap((hash ^ (hash >> 33n)) * PRIME_2);
    hash = wrap((hash ^ (hash >> 29n)) * PRIME_3);
    return Number(BigInt.asUintN(32, hash ^ (hash >> 32n)));
  }

  private mergeLanes(): bigint {
    const sum = [1n, 7n, 12n, 18n].reduce((total, bits, lane) => total + rotate(this.lanes[lane]!, bits), 0n);
    return this.lanes.reduce((hash, lane) => wrap((hash ^ round(0n, lane)) * PRIME_1 + PRIME_4), sum);
  }
}
