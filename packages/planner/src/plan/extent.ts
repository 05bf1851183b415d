import type { Step } from "./step.js";
import { stepsOf } from "./tree.js";

/** About how much a query reads if it runs to the end of its tables. */
export interface Extent {
  readonly unit: "rowsRead" | "bytesRead";
  readonly total: number;
}

/** In rows if every table knows its own, else in the bytes of those that are text. Nothing if one knows neither. */
export function extentOfReads(plan: Step): Extent | undefined {
  const tables = stepsOf(plan).flatMap((step) => (step.kind === "read" ? [step.table] : []));
  const uncounted = tables.filter(({ maxRows }) => maxRows === undefined);
  if (uncounted.length === 0) return { unit: "rowsRead", total: tables.reduce((sum, it) => sum + it.maxRows!, 0) };
  if (!uncounted.every(({ textBytes }) => textBytes)) return undefined;
  return { unit: "bytesRead", total: uncounted.reduce((sum, it) => sum + it.textBytes!, 0) };
}
