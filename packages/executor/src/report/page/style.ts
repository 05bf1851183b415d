import { Markup } from "./markup.js";

export const STYLE = new Markup(`
:root { --ink: #1f2933; --faint: #616e7c; --line: #cbd2d9; --demand: #1565d8; --data: #d9480f; --alarm: #b42318 }
body { margin: 16px 24px; color: var(--ink); background: #fff; font: 14px/1.45 system-ui, sans-serif }
h1 { margin: 0; max-height: 8em; overflow: auto; font: 600 15px/1.4 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
h2 { margin: 14px 0 6px; font-size: 15px }
p { margin: 6px 0 }
dl { display: flex; flex-wrap: wrap; gap: 2px 28px; margin: 10px 0 }
dt, th, .note { color: var(--faint); font-size: 12px; font-weight: 400 }
dd { margin: 0 }
#bottleneck { padding: 6px 10px; border-left: 4px solid var(--alarm); background: #fef3f2 }
main { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 28px; align-items: start }
@media (max-width: 900px) { main { grid-template-columns: minmax(0, 1fr) } }
#views { position: sticky; top: 0 }
.scrolls { overflow-x: auto }
.controls { display: flex; gap: 6px; align-items: center }
.controls input { flex: 1 }
button { min-width: 34px; padding: 2px 10px; border: 1px solid var(--line); border-radius: 4px; background: #f5f7fa; color: inherit; font: inherit; cursor: pointer }
#play { width: 68px }
#story { min-height: 3em }
#pointed { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
#lanes { position: relative; margin-top: 6px; overflow: hidden }
canvas { display: block; width: 100%; cursor: crosshair; touch-action: pan-y }
#selection { position: absolute; top: 0; bottom: 0; background: #1565d833; pointer-events: none }
table { width: 100%; border-collapse: collapse; font-size: 12px; font-variant-numeric: tabular-nums }
th, td { padding: 2px 6px; border-bottom: 1px solid #e4e7eb; text-align: right }
td { white-space: nowrap }
th:nth-child(-n + 2), td:nth-child(-n + 2) { text-align: left }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px }
.demand { color: var(--demand) }
.data { color: var(--data) }

svg { display: block; margin: auto; max-width: 100%; font-size: 11px; fill: var(--ink) }
.frame rect { fill: #f5f7fa; stroke: #e4e7eb }
.frame.added rect { stroke: var(--faint); stroke-dasharray: 4 3 }
.frame text { fill: var(--faint); font-size: 10px }
.face { stroke: #9aa5b1 }
.name { font-weight: 600 }
.figures, .status { font-size: 10px }
.bottleneck .face { stroke: var(--alarm); stroke-width: 2 }
.arrow path { fill: none; stroke: #9aa5b1; stroke-width: 1.2 }
.status, .replaying .figures { display: none }
.replaying .status { display: inline }
.replaying .face { fill: #fff; stroke: #9aa5b1; stroke-width: 1 }
.replaying .box.added[data-state=""] { opacity: 0.25 }
.replaying [data-state^="Executing"] .face { fill: #c6f6d5 }
.replaying [data-state="Finished"] .face { fill: #d9dee3 }
.replaying .current .face { stroke: var(--ink); stroke-width: 3 }
.arrow[data-state~="isNeeded"] { color: var(--demand) }
.arrow[data-state~="isFinished"] { color: #9aa5b1; stroke-dasharray: 3 3 }
.arrow[data-state~="hasData"] { color: var(--data) }
.replaying .arrow:not([data-state=""]) path { stroke: currentColor; stroke-width: 2.2 }
.arrow text { fill: currentColor; font-size: 13px }
`);
