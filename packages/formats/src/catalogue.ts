import type { RegisteredClass } from "@millrace/graph/internal";

/** Every processor of this package, for an executor to register. */
export const FORMAT_PROCESSORS: readonly RegisteredClass[] = [];
