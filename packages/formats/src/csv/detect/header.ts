import { type HeadRow, looksLikeValue } from "./cells.js";

/** What suggests that a row holds names. `contrast` is text above a column of numbers or dates. */
export type HeaderEvidence = "contrast" | "text alone" | "none";

const MISSING = /^(#?n\/?a|null|none|unknown|missing|[-?]+)$/i;
const YEAR = /^(1[89]|2[01])\d\d([-/]\d\d){0,2}$/;

export function isMissing(cell: string): boolean {
  return MISSING.test(cell);
}

export function headerEvidence({ cells }: HeadRow, below: readonly HeadRow[]): HeaderEvidence {
  const body = below.filter((row) => row.cells.length === cells.length);
  const values = cells.filter(looksLikeValue);
  const isText = (cell: string): boolean => cell !== "" && !looksLikeValue(cell);
  if (!cells.some(isText)) return "none";

  // In a row that has values too, text counts for little: it may be one odd entry among the data.
  const isOverValues = (column: number): boolean => {
    const filled = body.filter((row) => row.cells[column] !== "");
    const count = filled.filter((row) => looksLikeValue(row.cells[column]!)).length;
    if (values.length === 0) return 2 * count > filled.length;
    return count > 0 && count === filled.length && !isMissing(cells[column]!);
  };
  const contrasts = cells.filter((cell, column) => isText(cell) && isOverValues(column)).length;
  if (contrasts > 0 && contrasts >= values.length) return "contrast";

  if (values.length > 0) {
    // country,2022,2023
    const arePeriods =
      values.length > 1 && values.every((value, i) => YEAR.test(value) && value > (values[i - 1] ?? ""));
    const areAlone = body.every((row) => cells.every((cell, i) => !YEAR.test(cell) || !YEAR.test(row.cells[i]!)));
    return arePeriods && areAlone && body.length > 0 ? "contrast" : "none";
  }
  // Data repeats itself, and names do not.
  const others = body.filter((row) => row.cells.some((cell, column) => cell !== cells[column]));
  const repeated = cells.filter((cell, column) => cell !== "" && others.some((row) => row.cells[column] === cell));
  return 2 * repeated.length >= cells.length && repeated.length > 0 ? "none" : "text alone";
}

/** A blank name becomes `c` and its position. A repeated one gets the first suffix that no other column has. */
export function columnNames(cells: readonly string[]): string[] {
  const taken = new Set(cells);
  const lastSuffix = new Map<string, number>();
  return cells.map((cell, column) => {
    if (cell !== "" && !lastSuffix.has(cell)) {
      lastSuffix.set(cell, 0);
      return cell;
    }
    const base = cell || `c${column + 1}`;
    let suffix = lastSuffix.get(cell) ?? 0;
    let name = base;
    while (taken.has(name)) name = `${base}_${++suffix}`;
    if (cell !== "") lastSuffix.set(cell, suffix);
    taken.add(name);
    return name;
  });
}
