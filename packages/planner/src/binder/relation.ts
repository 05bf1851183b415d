import type { Header } from "@millrace/chunk";
import type { Step } from "../plan/step.js";

/** A database and a table. */
const MAX_QUALIFIER_PARTS = 2;

/** A column of the FROM clause, as a query may name it. */
export interface SourceColumn {
  readonly name: string;
  readonly position: number;
  /** The names of its table, with dots between their parts: `t` and `db.t`, say. */
  readonly qualifiers: readonly string[];
}

/** What a FROM clause gives: rows, and names for their columns. */
export class Relation {
  /** Those that `*` stands for. */
  readonly columns: readonly SourceColumn[];
  private readonly byName = new Map<string, SourceColumn>();

  constructor(
    readonly plan: Step,
    readonly header: Header,
    qualifiers: readonly string[],
    /** The rest are virtual. */
    ordinaryCount: number,
  ) {
    const all = header.map(({ name }, position) => ({ name, position, qualifiers }));
    this.columns = all.slice(0, ordinaryCount);
    for (const column of all) if (!this.byName.has(column.name)) this.byName.set(column.name, column);
  }

  /** A column's own name may have dots in it, so each way to split the parts is tried. */
  find(parts: readonly string[]): SourceColumn | undefined {
    for (let split = 0; split < Math.min(parts.length, MAX_QUALIFIER_PARTS + 1); split++) {
      const column = this.byName.get(parts.slice(split).join("."));
      if (column && (split === 0 || column.qualifiers.includes(parts.slice(0, split).join(".")))) return column;
    }
    return undefined;
  }
}
