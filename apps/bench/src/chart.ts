// The race as a picture: a bar for each query, to the left of the line where Millrace wins.

export interface Bar {
  readonly name: string;
  readonly ratio: number;
}

const [WIDTH, LABEL_WIDTH, ROW_HEIGHT, TOP, BOTTOM] = [720, 150, 18, 56, 12];
/** The axis is logarithmic, and reaches this many doublings each way. */
const DOUBLINGS = 3;
const CENTRE = (LABEL_WIDTH + WIDTH) / 2;
const DOUBLING_WIDTH = (WIDTH - CENTRE - 40) / DOUBLINGS;
const [WIN, LOSS, INK, GRID] = ["#1a7f64", "#c2571a", "#24292f", "#d0d7de"];

function xOf(ratio: number): number {
  return Math.round(CENTRE + DOUBLING_WIDTH * Math.max(-DOUBLINGS, Math.min(DOUBLINGS, Math.log2(ratio))));
}

function escaped(content: string): string {
  return content.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function text(content: string, x: number, y: number, anchor: "start" | "middle" | "end"): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped(content)}</text>`;
}

export function ratioChart(title: string, bars: readonly Bar[]): string {
  const height = TOP + bars.length * ROW_HEIGHT + BOTTOM;
  const grid = Array.from({ length: 2 * DOUBLINGS + 1 }, (_, i) => 2 ** (i - DOUBLINGS)).flatMap((ratio) => [
    `<path d="M${xOf(ratio)} ${TOP - 4}V${height - BOTTOM}" stroke="${ratio === 1 ? INK : GRID}"/>`,
    text(ratio < 1 ? `1/${1 / ratio}` : String(ratio), xOf(ratio), TOP - 10, "middle"),
  ]);
  const rows = bars
    .toSorted((a, b) => a.ratio - b.ratio)
    .flatMap(({ name, ratio }, row) => {
      const [x, y, wins] = [xOf(ratio), TOP + (row + 0.5) * ROW_HEIGHT, ratio <= 1];
      return [
        text(name, LABEL_WIDTH - 10, y + 4, "end"),
        `<path d="M${CENTRE} ${y}H${x}" stroke="${wins ? WIN : LOSS}" stroke-width="${ROW_HEIGHT - 6}"/>`,
        text(ratio.toFixed(2), wins ? x - 5 : x + 5, y + 4, wins ? "end" : "start"),
      ];
    });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12" fill="${INK}">`,
    `<title>${escaped(title)}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(title, WIDTH / 2, 20, "middle"),
    ...grid,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
