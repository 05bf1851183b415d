import type { RegisteredClass } from "@millrace/graph/internal";
import { MemorySink } from "./memory/memory-sink.js";
import { MemorySource } from "./memory/memory-source.js";

export const STORAGE_PROCESSORS: readonly RegisteredClass[] = [MemorySource, MemorySink];
