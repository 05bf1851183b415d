// Ordering rows: within one set of them, across sorted runs, and against a threshold.
export { gatherPicks, mergeRuns } from "./sorting/merge";
export { countSharedKeys, findTies, scatterRows, selectLeaders } from "./sorting/partitions";
export { listRows, sortIndexes } from "./sorting/radix";
export { selectBefore } from "./sorting/threshold";
