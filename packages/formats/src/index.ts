export { FORMAT_PROCESSORS } from "./catalogue.js";
export { findOutputFormat, type OutputFormat } from "./output/output-formats.js";
export { bytesOfChunk } from "./output/text-chunk.js";
