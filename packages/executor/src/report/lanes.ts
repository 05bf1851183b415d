import type { Profile } from "../query/profile.js";

export function laneNamesOf({ threads }: Profile): string[] {
  return threads.map(({ thread }, lane) => (lane === 0 ? "caller" : `worker ${thread}`));
}
