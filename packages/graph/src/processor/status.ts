export const STATUSES = ["NeedData", "PortFull", "Ready", "Async", "ExpandPipeline", "Finished"] as const;

/**
 * What `prepare` asks of the executor.
 *
 * - `NeedData`, `PortFull`: nothing, until a neighbour changes one of the ports.
 * - `Ready`: call `work`, then prepare again.
 * - `Async`: call `schedule`; when that fires, call `work`, then prepare again.
 * - `ExpandPipeline`: call `expandPipeline`, then prepare again.
 * - `Finished`: nothing, ever again. Every input must be closed or finished, and every output finished.
 */
export type Status = (typeof STATUSES)[number];

/** Its index in `STATUSES`. The three that almost every `prepare` returns are found without a search. */
export function numberOfStatus(status: Status): number {
  if (status === STATUSES[0]) return 0;
  if (status === STATUSES[1]) return 1;
  return status === STATUSES[2] ? 2 : STATUSES.indexOf(status);
}
