/** An unscaled integer as a decimal numeral, without trailing zeros. */
export function formatDecimal(unscaled: bigint, scale: number): string {
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  const fraction = digits.slice(digits.length - scale).replace(/0+$/, "");
  return `${unscaled < 0n ? "-" : ""}${digits.slice(0, digits.length - scale)}${fraction && `.${fraction}`}`;
}

/** A numeral's unscaled integer, or nothing if it is no numeral or has more digits than the scale keeps. */
export function parseDecimal(text: string, scale: number): bigint | undefined {
  const [, sign, whole = "", fraction = "", exponent = "0"] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i.exec(text) ?? [];
  if (whole + fraction === "") return undefined;
  const digits = BigInt(`${sign}${whole}${fraction}`);
  const shift = scale + Number(exponent) - fraction.length;
  const unit = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return digits * unit;
  return digits % unit === 0n ? digits / unit : undefined;
}
