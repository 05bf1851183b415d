import fc from "fast-check";
import { FAULT_SITES, type Origin, type Plan, type Query, type Stage, type Traits } from "./plan.js";

const between = (min: number, max: number): fc.Arbitrary<number> => fc.integer({ min, max });

/** Present one time in `odds`. */
function rarely<T>(odds: number, value: fc.Arbitrary<T>): fc.Arbitrary<T | undefined> {
  return fc.oneof({ weight: odds - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });
}

function kind<const K>(...kinds: K[]): fc.Arbitrary<K> {
  return fc.constantFrom(...kinds);
}

const streams = between(1, 3);
const chunks = fc.array(fc.array(fc.nat(99), { maxLength: 3 }), { maxLength: 4 });

function traits(hasFaults: boolean): { [K in keyof Required<Traits>]: fc.Arbitrary<Traits[K]> } {
  const fault = fc.record({ site: fc.constantFrom(...FAULT_SITES), after: fc.nat(2) });
  return {
    placement: rarely(3, kind("pinned", "caller")),
    waitsOn: rarely(4, kind("promise", "latch")),
    hasHooks: rarely(hasFaults ? 2 : 4, fc.constant(true)),
    fault: hasFaults ? rarely(2, fault) : fc.constant(undefined),
  };
}

/** Each is a stage, or a few that belong together. */
function stages(hasFaults: boolean): Record<"streaming" | "any", fc.Arbitrary<Stage[]>> {
  const resize = fc.record({ kind: kind("resize"), streams });
  const streaming = fc.oneof(
    fc.tuple(fc.record({ kind: kind("map"), ...traits(hasFaults) })),
    fc.tuple(fc.record({ kind: kind("resize", "strictResize"), streams })),
    fc.tuple(fc.record({ kind: kind("concat") })),
  );
  const perStream = fc.oneof(
    fc.record({ kind: kind("map", "filter", "sort"), ...traits(hasFaults) }),
    fc.record({ kind: kind("take"), chunks: fc.array(fc.nat(2), { maxLength: 3 }), ...traits(hasFaults) }),
    fc.record({ kind: kind("squash"), minRows: between(1, 5) }),
    fc.record({ kind: kind("limit"), offset: fc.nat(3), limit: fc.nat(6), readsTillEnd: fc.boolean() }),
  );
  // These routers get stuck, by design, behind a consumer that does not ask all its inputs. A Resize does ask them.
  const demanding = fc.oneof(
    fc.record({ kind: kind("fork", "copy"), streams: between(1, 2) }),
    fc.record({ kind: kind("delay"), main: fc.nat(2) }),
  );
  const any = fc.oneof(
    { weight: 3, arbitrary: streaming },
    { weight: 3, arbitrary: fc.tuple(perStream) },
    { weight: 1, arbitrary: fc.tuple(demanding, resize) },
    { weight: 1, arbitrary: fc.tuple(demanding, perStream, resize) },
  );
  return { streaming, any };
}

function listOf(groups: fc.Arbitrary<Stage[]>, maxLength: number): fc.Arbitrary<Stage[]> {
  return fc.array(groups, { maxLength }).map((list) => list.flat());
}

function plans(hasFaults: boolean, depth: number): fc.Arbitrary<Plan> {
  const common = traits(hasFaults);
  const lists = fc.record({
    kind: kind("lists"),
    streams: fc.array(chunks, { minLength: 1, maxLength: 3 }),
    ...common,
  });
  const origins: fc.Arbitrary<Origin>[] = [
    ...[lists, lists, lists, lists],
    fc.record({
      kind: kind("ranges"),
      chunks: fc.tuple(chunks, chunks, chunks).map((all) => all.flat()),
      streams,
      ...common,
    }),
  ];
  if (depth > 0) {
    const parts = fc.array(plans(hasFaults, depth - 1), { minLength: 1, maxLength: 2 });
    origins.push(
      fc.record({ kind: kind("union"), parts }),
      fc.record({ kind: kind("expand"), parts, startsNeeded: fc.boolean(), ...common }),
      fc.record({ kind: kind("expand"), parts, startsNeeded: fc.boolean() }),
    );
  }
  if (depth > 1) {
    origins.push(fc.record({ kind: kind("needle"), streams, limit: fc.nat(2), isLimitFirst: fc.boolean(), ...common }));
  }
  return fc.record({ origin: fc.oneof(...origins), stages: listOf(stages(hasFaults).any, depth + 1) });
}

function queriesWith(hasFaults: boolean): fc.Arbitrary<Query> {
  // Most runs last a few thousand steps, and their first steps deserve a share of their own.
  const at = fc.oneof(fc.nat(60), fc.nat(600), fc.nat(3000));
  const manner = fc.record({
    sinks: rarely(3, fc.record(traits(hasFaults))),
    edgeOrder: kind("back-first", "direct-first"),
    maxRowsToRead: rarely(10, between(1, 8)),
    stallsAfter: rarely(5, fc.nat(3)),
    interruption: rarely(3, fc.record({ kind: kind("cancel", "cancel", "cancelReading", "timeOut"), at })),
  });
  const flood = fc.record({
    origin: fc.record({ kind: kind("flood"), streams, ...traits(hasFaults) }),
    stages: listOf(stages(hasFaults).streaming, 3),
    sinks: fc.constant(undefined),
    stallsAfter: fc.nat(3),
  });
  const plan = fc.oneof({ weight: 15, arbitrary: plans(hasFaults, 2) }, { weight: 1, arbitrary: flood });
  return fc.tuple(manner, plan).map(([how, what]) => ({ ...how, ...what }));
}

/** One in four has processors that throw. */
export const queries: fc.Arbitrary<Query> = fc.oneof(
  { weight: 3, arbitrary: queriesWith(false) },
  { weight: 1, arbitrary: queriesWith(true) },
);
