import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { transform } from "@millrace/graph";
import { chromium } from "playwright-core";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { pageOf } from "../src/report/page/page.js";
import { EventKind } from "../src/trace/events.js";
import { collect, numbers, range, sharedExecutor } from "./support.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const browser = executablePath && (await chromium.launch({ executablePath, args: ["--disable-gpu"] }));
const folder = mkdtempSync(join(tmpdir(), "millrace-page-"));
const executor = sharedExecutor();
beforeEach(({ skip }) => skip(!browser, "The profile page is tested in Chromium, which is not on the PATH"));
afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Opens a page that must raise no error and ask for nothing but itself. */
async function open(html) {
  const url = pathToFileURL(join(folder, "profile.html"));
  writeFileSync(url, html);
  const page = await browser.newPage({ viewport: { width: 1280, height: 1000 } });
  const surprises = [];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("request", (request) => request.url() === url.href || surprises.push(request.url()));
  onTestFinished(() => expect(surprises).toEqual([]));
  await page.goto(url.href);
  return page;
}

test("the replay shows demand travel up and data come down, and names stay text", async () => {
  const name = `</script><img src=x onerror="throw 1"><!-- '&amp;`;
  const run = executor.pull(numbers(2).through(transform((batch) => batch, { name })), { trace: true });
  await collect(run);
  const page = await open(await run.profile.trace.html());
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.textContent("#p1 .name")).toBe(name);

  const states = async (selector) => page.locator(selector).evaluateAll((all) => all.map((it) => it.dataset.state));
  const scenes = [];
  for (let step = 1; step <= 6; step++) {
    await page.dispatchEvent("#next", "click");
    scenes.push([...(await states("#c0-0, #c1-0")), (await page.textContent("#story")).replace(/^Step .*?\. /, "")]);
  }
  expect(scenes).toEqual([
    ["isNeeded", "", `LazyOutputFormat, on caller, asks ${name} for data and answers NeedData.`],
    ["isNeeded", "isNeeded", `${name}, on caller, asks Numbers for data and answers NeedData.`],
    ["isNeeded", "isNeeded", "Numbers, on caller, answers Ready."],
    ["isNeeded", "isNeeded", expect.stringMatching(/^Numbers, on caller, has worked for /)],
    ["isNeeded", "isNeeded hasData", `Numbers, on caller, pushes a chunk to ${name} and answers PortFull.`],
    ["isNeeded", "", `${name}, on caller, pulls a chunk from Numbers, stops asking and answers Ready.`],
  ]);
  await page.fill("#position", await page.getAttribute("#position", "max"));
  expect(new Set(await states(".box"))).toEqual(new Set(["Finished"]));
  await page.click("#rewind");
  expect(await page.isVisible("#p0 .figures")).toBe(true);
});

/** Each worker alternates between a source of its own, for 1 ms, and a sink, for 2 ms, and then sleeps for 1 ms. */
function hugeRun(workers, length) {
  const rounds = Math.ceil(length / workers / 3);
  const figures = { jobs: rounds, needDataMs: 0, portFullMs: 0, rowsIn: 0, bytesIn: 0, rowsOut: 0, bytesOut: 0 };
  const processors = range(2 * workers).map((id) =>
    id < workers
      ? { ...figures, id, name: "Light", workMs: rounds, outputs: [{ to: id + workers, input: 0, rows: 0, bytes: 0 }] }
      : { ...figures, id, name: "Heavy", workMs: 2 * rounds, outputs: [] },
  );
  const column = (Type, valueAt) =>
    new Type(length).map((_, i) => valueAt(i % 3, Math.floor(i / 3) % workers, Math.floor(i / 3 / workers)));
  const events = {
    kinds: column(Uint8Array, (part) => (part < 2 ? EventKind.work : EventKind.awake)),
    lanes: column(Uint16Array, (_, worker) => 1 + worker),
    nodes: column(Int32Array, (part, worker) => worker + (part % 2) * workers),
    details: new Uint16Array(length),
    startsMs: column(Float64Array, (part, _, round) => 4 * round + (part % 2)),
    endsMs: column(Float64Array, (part, _, round) => 4 * round + (part === 0 ? 1 : 3)),
  };
  const threads = range(workers + 1).map((thread) => ({ thread }));
  const profile = { rowsRead: 0, bytesRead: 0, elapsedMs: 4 * rounds, peakMemoryBytes: 0, processors, threads };
  return { title: "Huge", profile, events };
}

test("with 64 threads and a million events, twins share a box and one call can be found", async () => {
  const page = await open(pageOf(hugeRun(64, 1_000_000)));
  expect(await page.locator(".box .name").allTextContents()).toEqual(["Heavy × 64", "Light × 64"]);
  expect(await page.textContent("#bottleneck")).toContain("Heavy × 64, with 67% of the work");
  expect(await page.textContent(".bottleneck .name")).toBe("Heavy × 64");

  for (let zoom = 0; zoom < 6; zoom++) await page.dispatchEvent("#closer", "click");
  const [captions, colours] = await page.locator("canvas").evaluate((canvas) => {
    const offsetY = canvas.clientHeight - 5;
    const spots = Array.from({ length: 50 }, (_, i) => 100 + 9 * i);
    const captionAt = (offsetX) => {
      canvas.onpointermove({ offsetX, offsetY });
      return document.getElementById("pointed").textContent.replace(/ at .*?:/, ":");
    };
    const { data } = canvas.getContext("2d").getImageData(0, offsetY, canvas.width, 1);
    const colourAt = (x) => data.subarray(4 * x, 4 * x + 4).join();
    return [spots.map(captionAt), spots.map(colourAt)];
  });
  expect(new Set(captions)).toEqual(
    new Set(["Light for 1 ms", "Heavy for 2 ms", "asleep"].map((it) => `worker 64: ${it}`)),
  );
  expect(new Set(colours).size).toBe(3);
});
