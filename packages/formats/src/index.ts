export { openArrowBytes } from "./arrow/arrow-format.js";
export { FORMAT_PROCESSORS } from "./catalogue.js";
export { isWrongGuess } from "./input/fault.js";
export type { FileScan, OpenOptions, ScanRequest } from "./input/input-format.js";
export { openFile } from "./input/open-file.js";
export type { InputSettings } from "./input/settings.js";
export { findOutputFormat, type OutputFormat } from "./output/output-formats.js";
export { bytesOfChunk } from "./output/text-chunk.js";
