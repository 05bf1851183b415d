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
  /** Which of the joined tables it is from. */
  readonly table: number;
  /** `*` leaves out a virtual column. One that USING has merged with another is only found by its table's name. */
  readonly role?: "virtual" | "merged" | undefined;
}

/** What a FROM clause gives: rows, and names for their columns. */
export class Relation {
  /** Those that `*` stands for. */
  readonly columns: readonly SourceColumn[];
  private readonly byName = new Map<string, SourceColumn[]>();

  /** One table, whose columns after the first `ordinaryCount` are virtual. */
  static of(plan: Step, names: readonly string[], qualifiers: readonly string[], ordinaryCount: number): Relation {
    const named = names.map((name, position): SourceColumn => {
      return { name, position, qualifiers, table: 0, role: position < ordinaryCount ? undefined : "virtual" };
    });
    return new Relation(plan, named, 1);
  }

  constructor(
    readonly plan: Step,
    /** The plan may have other columns, which have no names. */
    readonly named: readonly SourceColumn[],
    readonly tableCount: number,
  ) {
    this.columns = named.filter(({ role }) => !role);
    for (const column of named) this.byName.set(column.name, [...(this.byName.get(column.name) ?? []), column]);
  }

  get header(): Header {
    return this.plan.header;
  }

  /** The same names over a plan that has the old one's columns first. */
  withPlan(plan: Step): Relation {
    return new Relation(plan, this.named, this.tableCount);
  }

  /** Of several columns that a name may mean, it gives the first. */
  find(parts: readonly string[]): SourceColumn | undefined {
    return this.findAll(parts)[0];
  }

  /** As in ClickHouse, a name that both of two tables have means the left one's, and with more tables is an error. */
  isAmbiguous(parts: readonly string[]): boolean {
    return this.tableCount > 2 && new Set(this.findAll(parts).map(({ table }) => table)).size > 1;
  }

  /** Those that `table.*` stands for. */
  columnsOf(table: string): SourceColumn[] {
    return this.named
      .filter(({ qualifiers, role }) => role !== "virtual" && qualifiers.includes(table))
      .sort((a, b) => a.position - b.position);
  }

  /** A column's name in a result, which has its table's name where it would be unclear without. */
  labelOf({ name, qualifiers: [qualifier], table }: SourceColumn): string {
    const isClear = this.find([name])?.table === table && !this.isAmbiguous([name]);
    return isClear || qualifier === undefined ? name : `${qualifier}.${name}`;
  }

  /** A column's own name may have dots in it, so each way to split the parts is tried. */
  private findAll(parts: readonly string[]): SourceColumn[] {
    for (let split = 0; split < Math.min(parts.length, MAX_QUALIFIER_PARTS + 1); split++) {
      const table = parts.slice(0, split).join(".");
      const found = this.byName
        .get(parts.slice(split).join("."))
        ?.filter(({ qualifiers, role }) => (split === 0 ? role !== "merged" : qualifiers.includes(table)));
      if (found?.length) return found;
    }
    return [];
  }
}
