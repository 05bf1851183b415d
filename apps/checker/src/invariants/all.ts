import { Calls, callsTakeTurns, nothingIsReadEarly } from "./calls.js";
import type { Ledger } from "./ledger.js";
import {
  allIsFreedOnce,
  cancelStopsEverything,
  errorsReachTheCaller,
  readAheadIsBounded,
  rowsAreRight,
} from "./outcomes.js";
import { bumpsMatchTheTable, pulledFollowsPushed, stateWordIsSound } from "./ports.js";
import {
  eachTaskHasOnePlace,
  everyRunEnds,
  finishedMeansFinished,
  noBumpIsLost,
  noWakeIsLost,
  replicasAgree,
} from "./scheduling.js";

/** The invariants, by the numbers that docs/verification.md and a `Violation` give them. */
const INVARIANTS: Readonly<Record<number, (ledger: Ledger, calls: Calls) => void>> = {
  1: stateWordIsSound,
  2: pulledFollowsPushed,
  3: allIsFreedOnce,
  4: bumpsMatchTheTable,
  5: noBumpIsLost,
  6: callsTakeTurns,
  7: eachTaskHasOnePlace,
  8: finishedMeansFinished,
  9: noWakeIsLost,
  10: nothingIsReadEarly,
  11: rowsAreRight,
  12: everyRunEnds,
  13: readAheadIsBounded,
  14: cancelStopsEverything,
  15: errorsReachTheCaller,
  16: replicasAgree,
};

export function watchInvariants(ledger: Ledger): void {
  const calls = new Calls(ledger);
  for (const watch of Object.values(INVARIANTS)) watch(ledger, calls);
}
