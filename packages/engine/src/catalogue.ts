import { EXECUTOR_PROCESSORS } from "@millrace/executor/internal";
import { FORMAT_PROCESSORS } from "@millrace/formats";
import type { RegisteredClass } from "@millrace/graph/internal";
import { RELATIONAL_PROCESSORS } from "@millrace/processors";
import { STORAGE_PROCESSORS } from "@millrace/storage";
import { SliceRows } from "./slice-rows.js";

/** Every processor that a query may need. */
export const ENGINE_PROCESSORS: readonly RegisteredClass[] = [
  ...EXECUTOR_PROCESSORS,
  ...RELATIONAL_PROCESSORS,
  ...FORMAT_PROCESSORS,
  ...STORAGE_PROCESSORS,
  SliceRows,
];
