/// <reference lib="dom" />
import type { Timeline } from "./timeline.js";

/**
 * Runs in the browser, so it uses no name from outside. It draws by the pixel and not by the event, so that a million
 * events cost one pass over an array.
 */
export function showTimeline({ ticks, msPerTick, recordedTicks, lanes: encoded, groups }: Timeline): void {
  const [START, END, SUBJECT, WORDS] = [0, 1, 2, 3];
  const [LEFT, TOP, STEAL_WIDTH] = [70, 20, 6];
  const [INK, ASLEEP, AWAKE] = ["#1f2933", "#eef1f4", "#9aa5b1"];
  const laneHeight = Math.max(11, Math.min(30, Math.floor(400 / encoded.length)));
  const canvas = document.querySelector("canvas")!;
  const pen = canvas.getContext("2d")!;
  const caption = document.getElementById("pointed")!;

  const decode = (base64: string): Uint32Array => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Uint32Array(bytes.buffer);
  };
  const lanes = encoded.map(({ name, work, awake, steals }) => ({
    name,
    work: decode(work),
    awake: decode(awake),
    steals: decode(steals),
  }));

  let [from, to, width] = [0, ticks, 1];
  const xOf = (tick: number): number => ((tick - from) / (to - from)) * width;
  const tickAt = (offsetX: number): number => from + ((offsetX - LEFT) / width) * (to - from);
  const timeOf = (length: number): string => `${Number((length * msPerTick).toPrecision(3))} ms`;

  /** The index of the first span that ends at `tick` or later. */
  const seek = (spans: Uint32Array, tick: number): number => {
    let [low, high] = [0, spans.length / WORDS];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (spans[middle * WORDS + END]! < tick) low = middle + 1;
      else high = middle;
    }
    return low * WORDS;
  };

  /** A pixel's bar is as high as the share of it that spans cover, and has the colour of the one that covers most. */
  const drawSpans = (spans: Uint32Array, bottom: number, colourOf: (subject: number) => string): void => {
    const [covered, longest, subjects] = [new Float32Array(width), new Float32Array(width), new Uint32Array(width)];
    for (let at = seek(spans, from); at < spans.length && spans[at + START]! < to; at += WORDS) {
      const left = Math.max(0, xOf(spans[at + START]!));
      const right = Math.min(width, xOf(spans[at + END]!));
      for (let x = Math.floor(left); x < right; x++) {
        const part = Math.min(right, x + 1) - Math.max(left, x);
        covered[x]! += part;
        if (part <= longest[x]!) continue;
        longest[x] = part;
        subjects[x] = spans[at + SUBJECT]!;
      }
    }
    const heightAt = (x: number): number => Math.ceil(Math.min(1, covered[x]!) * (laneHeight - 2));
    for (let x = 0, end = 1; x < width; x = end++) {
      if (covered[x] === 0) continue;
      while (end < width && subjects[end] === subjects[x] && heightAt(end) === heightAt(x)) end++;
      pen.fillStyle = colourOf(subjects[x]!);
      pen.fillRect(LEFT + x, bottom - heightAt(x), end - x, heightAt(x));
    }
  };

  const drawSteals = (steals: Uint32Array, top: number): void => {
    pen.beginPath();
    for (let at = seek(steals, from); at < steals.length && steals[at]! <= to; ) {
      const x = LEFT + xOf(steals[at]!);
      pen.moveTo(x - STEAL_WIDTH / 2, top);
      pen.lineTo(x + STEAL_WIDTH / 2, top);
      pen.lineTo(x, top + Math.min(STEAL_WIDTH, laneHeight / 3));
      at = Math.max(at + WORDS, seek(steals, tickAt(x + STEAL_WIDTH)));
    }
    pen.fill();
  };

  const drawAxis = (): void => {
    const roughMs = ((to - from) * msPerTick * 110) / width;
    const power = Math.floor(Math.log10(roughMs));
    const stepMs = [1, 2, 5, 10].find((factor) => factor * 10 ** power >= roughMs)! * 10 ** power;
    for (let n = Math.ceil((from * msPerTick) / stepMs); n * stepMs <= to * msPerTick; n++) {
      const x = LEFT + Math.round(xOf((n * stepMs) / msPerTick));
      pen.fillRect(x, 4, 1, TOP - 6);
      const label = stepMs < 1000 ? `${(n * stepMs).toFixed(Math.max(0, -power))} ms` : `${(n * stepMs) / 1000} s`;
      pen.fillText(label, x + 4, 9);
    }
  };

  const draw = (): void => {
    const height = TOP + lanes.length * laneHeight;
    canvas.style.height = `${height}px`;
    width = Math.max(1, canvas.clientWidth - LEFT);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `${Math.min(12, laneHeight - 1)}px system-ui, sans-serif`;
    pen.textBaseline = "middle";
    for (const [index, { name, work, awake, steals }] of lanes.entries()) {
      const top = TOP + index * laneHeight;
      pen.fillStyle = ASLEEP;
      pen.fillRect(LEFT, top, Math.max(0, Math.min(width, xOf(recordedTicks))), laneHeight - 2);
      drawSpans(awake, top + laneHeight - 2, () => AWAKE);
      drawSpans(work, top + laneHeight - 2, (group) => groups[group]!.colour);
      pen.fillStyle = INK;
      pen.fillText(name, 0, top + laneHeight / 2);
      drawSteals(steals, top);
    }
    drawAxis();
  };

  const view = (start: number, length: number): void => {
    const shown = Math.min(ticks, Math.max(length, width));
    from = Math.max(0, Math.min(start, ticks - shown));
    to = from + shown;
    draw();
  };

  const describe = ({ offsetX, offsetY }: MouseEvent): string => {
    const lane = lanes[Math.floor((offsetY - TOP) / laneHeight)];
    const tick = tickAt(offsetX);
    if (!lane || offsetX < LEFT || tick > recordedTicks) return "";
    const near = (spans: Uint32Array, pixels: number): Uint32Array | undefined => {
      const at = seek(spans, tickAt(offsetX - pixels));
      return spans[at + START]! <= tickAt(offsetX + pixels) ? spans.subarray(at, at + WORDS) : undefined;
    };
    const [work, steal] = [near(lane.work, 0) ?? near(lane.work, 1), near(lane.steals, STEAL_WIDTH / 2)];
    const idle = near(lane.awake, 0) ? "scheduling" : "asleep";
    const doing = work ? `${groups[work[SUBJECT]!]!.name} for ${timeOf(work[END]! - work[START]!)}` : idle;
    return `${lane.name} at ${timeOf(tick)}: ${doing}${steal ? `; stole a task from ${lanes[steal[SUBJECT]!]!.name}` : ""}`;
  };

  const selection = document.getElementById("selection")!;
  let pressedAt: number | undefined;
  const dragged = ({ offsetX }: MouseEvent): [left: number, right: number] => [
    Math.min(offsetX, pressedAt ?? offsetX),
    Math.max(offsetX, pressedAt ?? offsetX),
  ];
  canvas.onpointerdown = (event) => {
    pressedAt = event.offsetX;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const [left, right] = dragged(event);
    Object.assign(selection.style, { left: `${left}px`, width: `${right - left}px` });
    caption.textContent = describe(event);
  };
  canvas.onpointerup = (event) => {
    const [left, right] = dragged(event);
    pressedAt = undefined;
    selection.style.width = "0";
    if (right - left > STEAL_WIDTH) view(tickAt(left), tickAt(right) - tickAt(left));
  };
  // How far each button moves the view's start, and how it scales its length, in views.
  const moves = {
    earlier: [-0.5, 1],
    later: [0.5, 1],
    closer: [0.375, 0.25],
    farther: [-1.5, 4],
    whole: [0, ticks],
  } as const;
  for (const [id, [shift, scale]] of Object.entries(moves))
    document.getElementById(id)!.onclick = () => view(from + shift * (to - from), scale * (to - from));
  new ResizeObserver(draw).observe(canvas);
}
