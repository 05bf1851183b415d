import type { TracedRun } from "../../trace/trace.js";
import { findBottleneck, type Group, groupsOf, summaryOf, total } from "../groups.js";
import { readableBytes, readableTime } from "../readable.js";
import { isDrawnInFull, layOut, MOST_SIDE_BY_SIDE } from "./graph-layout.js";
import { graphPicture } from "./graph-picture.js";
import { html, type Markup, scriptOf } from "./markup.js";
import { replayOf } from "./replay.js";
import { showReplay } from "./replay-view.js";
import { STYLE } from "./style.js";
import { timelineOf } from "./timeline.js";
import { showTimeline } from "./timeline-view.js";

const MAX_TITLE_LENGTH = 4000;
/** Hues this far apart never repeat, and neighbours are never alike. */
const GOLDEN_ANGLE = 137.5;
/** The page needs nothing from anywhere, so it may fetch nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

export function pageOf(run: TracedRun): string {
  const { profile } = run;
  const title = run.title.length > MAX_TITLE_LENGTH ? `${run.title.slice(0, MAX_TITLE_LENGTH)}…` : run.title;
  const groups = groupsOf(profile);
  const ranked = groups.toSorted((a, b) => total(b.members, "workMs") - total(a.members, "workMs"));
  const colourOf = (group: Group): string => `hsl(${(210 + GOLDEN_ANGLE * ranked.indexOf(group)) % 360} 62% 52%)`;
  const bottleneck = findBottleneck(profile, groups);
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>Millrace profile</title><style>${STYLE}</style></head><body>
<h1>${title}</h1>
<dl>${summaryOf(profile).map(([name, text]) => html`<div><dt>${name}</dt><dd>${text}</dd></div>`)}</dl>
<p id="bottleneck"><b>Bottleneck:</b> ${bottleneck?.verdict ?? "none, since no processor had any work."}</p>
<main><section><h2>Processors <span class="note">the darker, the longer it worked</span></h2>
<div class="scrolls">${graphPicture(layOut(groups), colourOf, bottleneck?.group)}</div></section>
<section id="views">${replaySection(run, groups)}${timelineSection(run)}</section></main>${tableOf(ranked, colourOf)}
${scriptOf(showTimeline, timelineOf(run, groups, colourOf))}
</body></html>
`.source;
}

function replaySection(run: TracedRun, groups: readonly Group[]): Markup {
  if (!isDrawnInFull(groups)) {
    return html`<h2>Replay</h2><p class="note">A replay needs a box for each processor, and so at most
${MOST_SIDE_BY_SIDE} of a kind. Try <code>--max_threads 2</code>.</p>`;
  }
  const replay = replayOf(run);
  if (replay.steps.length === 0) return html``;
  return html`<h2>Replay <span class="note"><span class="demand">▲ IS_NEEDED</span> ·
<span class="data">● HAS_DATA</span> · ✕ IS_FINISHED</span></h2>
<div class="controls"><button id="play">Play</button><button id="back">Back</button><button id="next">Next</button>
<input id="position" type="range" min="0" value="0" autocomplete="off" aria-label="Step"><button id="rewind">Reset</button></div>
<p id="story" aria-live="polite">Step through the run, and see demand travel up the graph and data come down.</p>
${scriptOf(showReplay, replay)}`;
}

function timelineSection({ events }: TracedRun): Markup {
  const cut = `The trace filled up after ${events.kinds.length} events, so the timeline ends early. The figures are whole.`;
  return html`<h2>Threads <span class="note">work in colour · ${swatchOf("#9aa5b1")}scheduling ·
${swatchOf("#eef1f4")}asleep · ▼ a steal</span></h2>
<div class="controls"><button id="closer" aria-label="Zoom in">+</button><button id="farther" aria-label="Zoom out">−</button>
<button id="earlier" aria-label="Earlier">←</button><button id="later" aria-label="Later">→</button>
<button id="whole">All</button><span id="pointed" class="note">Drag to zoom, and point to see what ran.</span></div>
<div id="lanes"><canvas role="img" aria-label="What each thread did, over time"></canvas><div id="selection"></div></div>
${events.isCutShort ? html`<p class="note">${cut}</p>` : ""}`;
}

function swatchOf(colour: string): Markup {
  return html`<span class="swatch" style="background: ${colour}"></span>`;
}

function tableOf(groups: readonly Group[], colourOf: (group: Group) => string): Markup {
  const count = (value: number): string => value.toLocaleString("en");
  const columns = [
    ["Work", "workMs", readableTime],
    ["Calls", "jobs", count],
    ["Rows in", "rowsIn", count],
    ["Rows out", "rowsOut", count],
    ["Bytes out", "bytesOut", readableBytes],
    ["Wait for input", "needDataMs", readableTime],
    ["Wait for output", "portFullMs", readableTime],
  ] as const;
  const rowOf = (group: Group): Markup => html`<tr><td>${swatchOf(colourOf(group))}${group.label}</td>
<td>${group.step?.name ?? ""}</td>${columns.map(([, figure, spell]) => html`<td>${spell(total(group.members, figure))}</td>`)}</tr>`;
  return html`<h2>Figures <span class="note">summed over the processors of each row</span></h2><div class="scrolls"><table>
<tr><th>Processor</th><th>Step</th>${columns.map(([name]) => html`<th>${name}</th>`)}</tr>${groups.map(rowOf)}</table></div>`;
}
