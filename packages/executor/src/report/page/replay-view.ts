/// <reference lib="dom" />
/// <reference lib="dom.asynciterable" />
import type { Replay } from "./replay.js";

/** Runs in the browser, so it uses no name from outside. It plays the steps on the graph. */
export function showReplay({ steps, isWhole }: Replay): void {
  const STEP_MS = 700;
  const MARKS: Readonly<Record<string, string>> = { isNeeded: "▲", hasData: "●", isFinished: "✕" };
  const find = (id: string): HTMLElement => document.getElementById(id)!;
  const graph = find("graph");
  const slider = document.querySelector<HTMLInputElement>("#position")!;
  const [story, play] = [find("story"), find("play")];
  const invitation = story.textContent;
  let timer: ReturnType<typeof setInterval> | undefined;

  const mark = (element: Element, label: string, state: string, text: string): void => {
    element.setAttribute("data-state", state);
    element.querySelector(label)!.textContent = text;
  };

  /** Shows how things stood after `count` steps. With none, the graph has its figures back. */
  const show = (count: number): void => {
    slider.valueAsNumber = count;
    const done = steps.slice(0, slider.valueAsNumber);
    const latest = done.at(-1);
    const statuses = new Map(done.map(({ element, status }) => [element, status]));
    const flags = new Map(done.flatMap(({ ports }) => ports));
    graph.classList.toggle("replaying", latest !== undefined);
    graph.querySelectorAll(".box").forEach((box) => {
      mark(box, ".status", statuses.get(box.id) ?? "", statuses.get(box.id) ?? "Idle");
      box.classList.toggle("current", box.id === latest?.element);
    });
    graph.querySelectorAll(".arrow").forEach((arrow) => {
      const names = flags.get(arrow.id) ?? [];
      mark(arrow, "text", names.join(" "), names.map((name) => MARKS[name]).join(""));
    });
    const place = `Step ${done.length} of ${isWhole ? "" : "the first "}${steps.length}`;
    story.textContent = latest ? `${place}. ${latest.story}` : invitation;
  };

  const pause = (): void => {
    clearInterval(timer);
    timer = undefined;
    play.textContent = "Play";
  };
  const advance = (): void => (slider.valueAsNumber < steps.length ? show(slider.valueAsNumber + 1) : pause());
  const moveBy = (change: number) => (): void => {
    pause();
    show(slider.valueAsNumber + change);
  };

  slider.max = String(steps.length);
  slider.oninput = moveBy(0);
  find("back").onclick = moveBy(-1);
  find("next").onclick = moveBy(1);
  find("rewind").onclick = moveBy(-steps.length);
  play.onclick = () => {
    if (timer !== undefined) return pause();
    timer = setInterval(advance, STEP_MS);
    play.textContent = "Pause";
    show((slider.valueAsNumber % steps.length) + 1);
  };
}
