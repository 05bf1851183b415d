// Powers of ten, for reading floats.

/** 10^0 to 10^22, which are all that a double holds exactly. */
export const EXACT_POWERS = memory.data<f64>([
  1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
]);

// Any other power is a coarse one times a fine one. Each is kept as its leading 64 bits, rounded down.
export const COARSE_STEP = 28;
export const LEAST_POWER = -12 * COARSE_STEP;
export const GREATEST_POWER = 12 * COARSE_STEP - 1;

/** 10^0 to 10^27, which lose no bits. */
export const FINE_POWERS = memory.data<u64>([
  0x8000000000000000, 0xa000000000000000, 0xc800000000000000, 0xfa00000000000000, 0x9c40000000000000,
  0xc350000000000000, 0xf424000000000000, 0x9896800000000000, 0xbebc200000000000, 0xee6b280000000000,
  0x9502f90000000000, 0xba43b74000000000, 0xe8d4a51000000000, 0x9184e72a00000000, 0xb5e620f480000000,
  0xe35fa931a0000000, 0x8e1bc9bf04000000, 0xb1a2bc2ec5000000, 0xde0b6b3a76400000, 0x8ac7230489e80000,
  0xad78ebc5ac620000, 0xd8d726b7177a8000, 0x878678326eac9000, 0xa968163f0a57b400, 0xd3c21bcecceda100,
  0x84595161401484a0, 0xa56fa5b99019a5c8, 0xcecb8f27f4200f3a,
]);

/** 10^-336, 10^-308 and so on to 10^308. */
export const COARSE_POWERS = memory.data<u64>([
  0xe3e27a444d8d98b7, 0xe61acf033d1a45df, 0xe858ad248f5c22c9, 0xea9c227723ee8bcb, 0xece53cec4a314ebd,
  0xef340a98172aace4, 0xf18899b1bc3f8ca1, 0xf3e2f893dec3f126, 0xf64335bcf065d37d, 0xf8a95fcf88747d94,
  0xfb158592be068d2e, 0xfd87b5f28300ca0d, 0x8000000000000000, 0x813f3978f8940984, 0x82818f1281ed449f,
  0x83c7088e1aab65db, 0x850fadc09923329e, 0x865b86925b9bc5c2, 0x87aa9aff79042286, 0x88fcf317f22241e2,
  0x8a5296ffe33cc92f, 0x8bab8eefb6409c1a, 0x8d07e33455637eb2, 0x8e679c2f5e44ff8f,
]);

/** The position of the leading bit of 10^power: the factor is log2(10) in 16 binary places. */
@inline
export function leadingBitOf(power: i32): i32 {
  return (217_706 * power) >> 16;
}
