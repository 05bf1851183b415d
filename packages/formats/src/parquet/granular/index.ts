// What a table needs to keep its rows in Parquet files.
export { borrowString, TEXT_HEADER } from "../../output/text-chunk.js";
export { scanSlices } from "../scan.js";
export { releasePages, type Steps } from "../write/column-chunk.js";
export type { RowGroupSummary } from "../write/footer.js";
export { GroupEncoder } from "../write/group-encoder.js";
export { MAX_GROUP_BYTES, RowGroupSplitter } from "../write/row-group-splitter.js";
export { GranularFile, type Granule, slicesOfGranules } from "./granular-file.js";
export { granulesPassing } from "./granule-filter.js";
export { encodeGranularGroup, GRANULAR_START, type Granularity, granularFooter } from "./writing.js";
