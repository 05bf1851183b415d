/** Any tie between two Float32 values is a whole multiple of 2^-150. */
const TIE_BITS = 150;

/** The float of 4 or 8 bytes that is nearest to an unsigned decimal. Kernels ask when 64 bits cannot settle it. */
export function nearestFloat(decimal: string, bytes: number): number {
  const double = Number(decimal);
  if (bytes === 8) return double;
  // Rounding twice errs only if the first rounding lands on a tie, and then the decimal itself must break it.
  const below = Math.fround(double * (1 - Number.EPSILON));
  const above = Math.fround(double * (1 + Number.EPSILON));
  if (below === above) return below;
  const excess = compareWithTie(decimal, (below + Math.min(above, 2 ** 128)) / 2);
  if (excess === 0n) return Math.fround(double);
  return excess < 0n ? below : above;
}

function compareWithTie(decimal: string, tie: number): bigint {
  const [digits = "", exponent = "0"] = decimal.toLowerCase().split("e");
  const [whole = "", fraction = ""] = digits.split(".");
  const power = Number(exponent) - fraction.length;
  const scaledDecimal = (BigInt(whole + fraction) << BigInt(TIE_BITS)) * 10n ** BigInt(Math.max(power, 0));
  return scaledDecimal - BigInt(tie * 2 ** TIE_BITS) * 10n ** BigInt(Math.max(-power, 0));
}
