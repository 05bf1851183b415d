export { FORMAT_PROCESSORS } from "./catalogue.js";
export type { CsvFile } from "./csv/csv-file.js";
export { readCsv } from "./csv/csv-source.js";
export { type InspectOptions, inspectCsv } from "./csv/detect/inspect.js";
export { isWrongGuess } from "./csv/faults.js";
export type { InputSettings } from "./input/settings.js";
export { findOutputFormat, type OutputFormat } from "./output/output-formats.js";
export { bytesOfChunk } from "./output/text-chunk.js";
