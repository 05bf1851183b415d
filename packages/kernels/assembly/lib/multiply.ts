/** The upper half of a 128-bit product. */
@inline
export function multiplyHigh(a: u64, b: u64): u64 {
  const low: u64 = 0xffffffff;
  const first = (a >> 32) * (b & low) + (((a & low) * (b & low)) >> 32);
  const second = (a & low) * (b >> 32) + (first & low);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}
