// Where each processor is drawn. Steps form a tree that grows upwards from the output, so data flows down the page.
import type { ProcessorProfile } from "../../query/profile.js";
import type { Group } from "../groups.js";

export const MOST_SIDE_BY_SIDE = 4;
const BOX_HEIGHT = 36;
const MIN_BOX_WIDTH = 130;
const CHARACTER_WIDTH = 7.2;
const ROW_GAP = 18;
const GAP = 8;
const TITLE_HEIGHT = 15;
/** Above that of any step. */
const RANK_OF_OUTPUT = 2 ** 31;

interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Box extends Rectangle {
  readonly group: Group;
  readonly label: string;
  readonly members: readonly ProcessorProfile[];
}

/** Around a step's groups, or those that it added while it ran, or one group that belongs to no step. */
export interface Frame extends Rectangle {
  readonly title: string;
  readonly isAdded: boolean;
  /** Their places are within the frame. */
  readonly boxes: readonly Box[];
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly frames: readonly Frame[];
  readonly boxes: readonly Box[];
}

interface Cluster {
  /** It rises towards the output. */
  readonly rank: number;
  readonly groups: Group[];
  readonly feeders: Cluster[];
}

/** Whether each processor has a box of its own. If not, each group has. */
export function isDrawnInFull(groups: readonly Group[]): boolean {
  return groups.every(({ members }) => members.length <= MOST_SIDE_BY_SIDE);
}

export function layOut(groups: readonly Group[]): Layout {
  const isFull = isDrawnInFull(groups);
  // A tree's frames, the root first, with the middle of the root's foot at the origin.
  const placeTree = (cluster: Cluster): Frame[] => {
    const root = frameOf(cluster.groups, isFull);
    const above = sideBySide(cluster.feeders.map(placeTree));
    return [...moved([root], -root.width / 2, -root.height), ...moved(above, 0, -root.height - GAP)];
  };
  const placed = sideBySide(treesOf(groups).map(placeTree));
  const least = (measure: (frame: Frame) => number): number => Math.min(0, ...placed.map(measure));
  const frames = moved(placed, 1 - least(({ x }) => x), 1 - least(({ y }) => y));
  return {
    width: Math.max(0, ...frames.map(({ x, width }) => x + width)) + 1,
    height: Math.max(0, ...frames.map(({ y, height }) => y + height)) + 1,
    frames: frames.filter(({ title }) => title !== ""),
    boxes: frames.flatMap(({ x, y, boxes }) => moved(boxes, x, y)),
  };
}

/** Returns the roots. A cluster hangs above the nearest of those that it feeds, or that added it. */
function treesOf(groups: readonly Group[]): Cluster[] {
  const clusters = new Map<number | Group, Cluster>();
  const homes = new Map<number | undefined, Cluster>();
  for (const group of groups) {
    const { step, isAdded, depth, members } = group;
    const rank = step ? 2 * step.id - Number(isAdded) : RANK_OF_OUTPUT - depth;
    const key = step ? rank : group;
    const cluster = clusters.get(key) ?? { rank, groups: [], feeders: [] };
    clusters.set(key, cluster);
    cluster.groups.push(group);
    for (const { id } of members) homes.set(id, cluster);
  }
  const roots: Cluster[] = [];
  for (const cluster of clusters.values()) {
    const [nearest] = cluster.groups
      .flatMap(({ members }) => members.flatMap(({ parent, outputs }) => [parent, ...outputs.map(({ to }) => to)]))
      .flatMap((id) => homes.get(id) ?? [])
      .filter(({ rank }) => rank > cluster.rank)
      .sort((a, b) => a.rank - b.rank);
    (nearest?.feeders ?? roots).push(cluster);
  }
  return roots;
}

/** A row for each group. */
function frameOf(groups: readonly Group[], isFull: boolean): Frame {
  const { step, isAdded } = groups[0]!;
  const title = [step?.name, isAdded && "added while running"].filter(Boolean).join(": ");
  const widthOf = (text: string): number => Math.max(MIN_BOX_WIDTH, Math.ceil((text.length + 3) * CHARACTER_WIDTH));
  const boxes = groups
    .toSorted((a, b) => b.depth - a.depth)
    .flatMap((group, row) => {
      const parts = isFull ? group.members.map((member) => [member]) : [group.members];
      const label = isFull ? group.members[0]!.name : group.label;
      const [width, y] = [widthOf(label), TITLE_HEIGHT + row * (BOX_HEIGHT + ROW_GAP)];
      const xOf = (place: number): number => (place - parts.length / 2) * (width + GAP) + GAP / 2;
      return parts.map(
        (members, place): Box => ({ group, label, members, x: xOf(place), y, width, height: BOX_HEIGHT }),
      );
    });
  const width = Math.max(widthOf(title), ...boxes.map(({ x }) => 2 * (GAP - x)));
  const height = boxes.at(-1)!.y + BOX_HEIGHT + GAP / 2;
  return { title, isAdded, x: 0, y: 0, width, height, boxes: moved(boxes, width / 2, 0) };
}

/** Pushes trees as close together as their frames allow, and centres their roots on the origin. */
function sideBySide(trees: readonly (readonly Frame[])[]): Frame[] {
  const placed: Frame[] = [];
  let offset = 0;
  for (const tree of trees) {
    for (const { x, y, height } of tree) {
      for (const other of placed)
        if (other.y < y + height && y < other.y + other.height)
          offset = Math.max(offset, other.x + other.width + GAP - x);
    }
    placed.push(...moved(tree, offset, 0));
  }
  return moved(placed, -offset / 2, 0);
}

function moved<T extends Rectangle>(shapes: readonly T[], right: number, down: number): T[] {
  return shapes.map((shape) => ({ ...shape, x: shape.x + right, y: shape.y + down }));
}
