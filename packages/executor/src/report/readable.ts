// Figures as people read them, to three digits.

function scaled(value: number, units: readonly string[]): string {
  let power = 0;
  // 999.5 would round up to a fourth digit.
  while (power < units.length - 1 && value / 1000 ** power >= 999.5) power++;
  const figure = value / 1000 ** power;
  const decimals = power === 0 || figure >= 99.95 ? 0 : figure >= 9.995 ? 1 : 2;
  return figure.toFixed(decimals) + units[power];
}

export function readableRows(rows: number): string {
  return `${scaled(rows, ["", " thousand", " million", " billion", " trillion"])} ${rows === 1 ? "row" : "rows"}`;
}

export function readableBytes(bytes: number): string {
  return scaled(bytes, [" B", " kB", " MB", " GB", " TB"]);
}

export function readableTime(ms: number): string {
  return scaled(ms * 1000, [" µs", " ms", " s"]);
}

export function readableShare(part: number, whole: number): string {
  return `${whole > 0 ? Math.round((100 * part) / whole) : 0}%`;
}

/** What was read, and how fast. */
export function readableReading(read: { rowsRead: number; bytesRead: number; elapsedMs: number }): string {
  const { rowsRead, bytesRead, elapsedMs } = read;
  const perSecond = elapsedMs > 0 ? 1000 / elapsedMs : 0;
  const rates = `${readableRows(rowsRead * perSecond)}/s, ${readableBytes(bytesRead * perSecond)}/s`;
  return `${readableRows(rowsRead)}, ${readableBytes(bytesRead)} (${rates})`;
}
