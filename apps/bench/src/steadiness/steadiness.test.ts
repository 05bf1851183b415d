import { expect, test } from "vitest";
import { failEachAllocation, failEachPath } from "./failing-allocations.js";
import { startWorkers, withSite } from "./site.js";
import { Soak } from "./soak.js";
import { KINDS } from "./workload.js";

test("a failed allocation leaks nothing and hangs nothing", () =>
  withSite(2, async (site) => {
    await startWorkers(site);
    for (const name of ["join", "window", "read-rows.parquet", "insert-merge-tree", "spill-sort"]) {
      const job = KINDS[name]({ rows: 3000, salt: 1, table: "t", folder: site.folder });
      const most = name.startsWith("spill") ? 2 : 8;
      expect(await failEachAllocation(site, job, most), name).toMatchObject({ tried: most, faults: [] });
    }
  }));

test("every call stack that allocates is made to fail", () =>
  withSite(2, async (site) => {
    const job = KINDS.group({ rows: 3000, salt: 1, table: "t", folder: site.folder });
    const { found, tried, faults } = await failEachPath(site, job);
    expect(found).toBeGreaterThan(20);
    expect({ tried, faults }).toEqual({ tried: found, faults: [] });
  }));

test("a short soak finds no fault", async () => {
  const soak = new Soak(1, 150);
  await withSite(2, (site) => soak.round(site, 150)).finally(() => soak.end());
  expect(soak).toMatchObject({ faults: [], kills: 1 });
  expect(soak.tally.get("answered")).toBeGreaterThan(50);
});
