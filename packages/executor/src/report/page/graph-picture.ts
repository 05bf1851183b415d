import type { ProcessorProfile } from "../../query/profile.js";
import { figuresOf, type Group, total } from "../groups.js";
import { readableBytes, readableRows, readableTime } from "../readable.js";
import type { Box, Frame, Layout } from "./graph-layout.js";
import { html, type Markup } from "./markup.js";

const CORNER = 12;
const STRIP_HEIGHT = 4;
const BRIEFLY = new Intl.NumberFormat("en", { notation: "compact" });

export const processorElement = (id: number): string => `p${id}`;
export const connectionElement = (id: number, output: number): string => `c${id}-${output}`;

interface Arrow {
  readonly id: string;
  readonly from: Box;
  readonly to: Box;
  rows: number;
  bytes: number;
}

/** The graph as SVG. The longer a box worked, the darker it is. */
export function graphPicture(
  layout: Layout,
  colourOf: (group: Group) => string,
  bottleneck: Group | undefined,
): Markup {
  const { width, height, frames, boxes } = layout;
  const mostMs = Math.max(...boxes.map(({ members }) => total(members, "workMs")));
  const drawBox = (box: Box): Markup => {
    const { x, y, group, label, members } = box;
    const workMs = total(members, "workMs");
    const rows = total(members, members[0]!.outputs.length > 0 ? "rowsOut" : "rowsIn");
    return html`<g id="${processorElement(members[0]!.id)}" transform="translate(${x} ${y})"
class="box${group === bottleneck ? " bottleneck" : ""}${group.isAdded ? " added" : ""}">
<title>${[label, ...figuresOf(members)].join("\n")}</title>
<rect class="face" width="${box.width}" height="${box.height}" rx="4" fill="${shadeOf(workMs, mostMs)}"/>
<rect x="1" y="4" width="4" height="${box.height - 8}" fill="${colourOf(group)}"/>${stripOf(box)}
<text class="name" x="10" y="13">${label}</text>
<text class="figures" x="10" y="26">${readableTime(workMs)} · ${BRIEFLY.format(rows)} ${rows === 1 ? "row" : "rows"}</text>
<text class="status" x="10" y="26"></text></g>`;
  };
  return html`<svg id="graph" role="img" aria-label="The processors and their connections" width="${width}"
viewBox="0 0 ${width} ${height}" style="min-width: ${0.7 * width}px">${frames.map(drawFrame)}${arrowsOf(boxes).map(drawArrow)}${boxes.map(drawBox)}</svg>`;
}

function shadeOf(workMs: number, mostMs: number): string {
  return `hsl(24 100% ${Math.round(100 - (38 * workMs) / (mostMs || 1))}%)`;
}

/** A cell for each member of a large group, so that one that worked longer than its twins stands out. */
function stripOf({ members, width, height }: Box): Markup[] {
  if (members.length === 1) return [];
  const mostMs = members.reduce((most, { workMs }) => Math.max(most, workMs), 0) || 1;
  const cell = (width - CORNER) / members.length;
  const drawCell = ({ workMs }: ProcessorProfile, i: number): Markup =>
    html`<rect x="${(CORNER / 2 + i * cell).toFixed(2)}" y="${height - STRIP_HEIGHT - 1}" width="${(0.8 * cell).toFixed(2)}"
height="${STRIP_HEIGHT}" opacity="${(0.08 + (0.8 * workMs) / mostMs).toFixed(2)}"/>`;
  return members.map(drawCell);
}

function drawFrame({ x, y, width, height, title, isAdded }: Frame): Markup {
  return html`<g class="frame${isAdded ? " added" : ""}"><rect x="${x}" y="${y}" width="${width}" height="${height}" rx="6"/>
<text x="${x + 6}" y="${y + 11}">${title}</text></g>`;
}

/** The connections of a box that stands for many share an arrow. */
function arrowsOf(boxes: readonly Box[]): Arrow[] {
  const boxOf = new Map(boxes.flatMap((box) => box.members.map(({ id }) => [id, box] as const)));
  const arrows = new Map<string, Arrow>();
  for (const from of boxes) {
    for (const { id: producer, outputs } of from.members) {
      for (const [output, { to: consumer, rows, bytes }] of outputs.entries()) {
        const [id, to] = [connectionElement(producer, output), boxOf.get(consumer)!];
        const key = from.members.length + to.members.length > 2 ? `${from.members[0]!.id} ${to.members[0]!.id}` : id;
        const arrow = arrows.get(key) ?? { id, from, to, rows: 0, bytes: 0 };
        arrow.rows += rows;
        arrow.bytes += bytes;
        arrows.set(key, arrow);
      }
    }
  }
  return [...arrows.values()];
}

function drawArrow({ id, from, to, rows, bytes }: Arrow): Markup {
  const middleOf = ({ x, width }: Box): number => x + width / 2;
  // An end leans towards the other box, so that the arrows of one box fan out.
  const endOn = (box: Box, other: Box): number =>
    Math.round(
      middleOf(box) + (box.width / 2 - CORNER) * Math.tanh((middleOf(other) - middleOf(box)) / (2 * box.width)),
    );
  const [x1, y1, x2, y2] = [endOn(from, to), from.y + from.height, endOn(to, from), to.y];
  const bend = Math.max(CORNER, Math.abs(y2 - y1) / 2);
  return html`<g id="${id}" class="arrow"><title>${readableRows(rows)}, ${readableBytes(bytes)}</title>
<path d="M${x1} ${y1}C${x1} ${y1 + bend} ${x2} ${y2 - bend} ${x2} ${y2}m-3 -5l3 5l3 -5"/>
<text x="${(x1 + x2) / 2 + 5}" y="${(y1 + y2) / 2 + 4}"></text></g>`;
}
