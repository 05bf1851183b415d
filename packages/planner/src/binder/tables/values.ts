import { type DataType, MillraceError } from "@millrace/chunk";
import {
  Account,
  buildColumn,
  type Datum,
  dataType,
  datumReader,
  isFloat,
  isInteger,
  isNested,
  type Scalar,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { cast, column, compileExpressions, type Expr } from "@millrace/functions/internal";
import { callsUserCode } from "../../plan/expressions.js";
import type { Call, Expression, Literal } from "../../syntax/index.js";
import type { Binder } from "../binder.js";
import { OUTERMOST } from "../declarations.js";
import { Scope } from "../scope.js";
import { bindOverRow, emptyValue } from "./row-scope.js";
import { evaluateTogether, type Template, templateOf } from "./template.js";

const BATCH_ROWS = 8192;
const MIN_TEMPLATE_ROWS = 16;
const MAX_INT64 = 2n ** 63n - 1n;
const PLAIN_NUMBER = /^-?[\d.]+(?:e[+-]?\d+)?$/i;

const LITERAL_TYPES = {
  text: dataType("String"),
  signed: dataType("Int64"),
  unsigned: dataType("UInt64"),
  float: dataType("Float64"),
  truth: dataType("Bool"),
};

/** Where a value belongs. */
interface Place {
  readonly into: Datum[];
  readonly index: number;
}

type PendingCall = Template & Place;

/** A literal that waits to be converted. */
interface Pending extends Place {
  readonly literal: Literal;
  readonly value: Scalar;
}

/**
 * Works out the cells of VALUES. Compiling is far dearer than running, so cells wait until many that are alike
 * can go through one loop together. Close it afterwards.
 */
export class CellEvaluator {
  private readonly account: Account;
  /** By the type that they are to have, and then by their own. */
  private readonly batches = new Map<DataType, Map<DataType, Pending[]>>();
  private readonly calls = new Map<DataType, Map<string, PendingCall[]>>();
  private readonly emptyValues = new Map<DataType, Datum>();

  constructor(
    private readonly binder: Binder,
    private readonly scope = new Scope(binder, OUTERMOST, new Map()),
  ) {
    this.account = Account.open(binder.context.heap);
  }

  /** Stores a value of `type` in `into[index]`, by the time of `flush`. A NULL that the type cannot hold is its empty value. */
  put(cell: Expression | undefined, type: DataType, into: Datum[], index: number): void {
    if (cell === undefined || isNullLiteral(cell)) into[index] = this.emptyValueOf(type);
    else if (cell.kind === "literal" && !isNested(type)) this.putLiteral(cell, type, into, index);
    else if (cell.kind === "call") this.putCall(cell, type, into, index);
    else into[index] = this.compute(cell, type);
  }

  flush(): void {
    for (const [type, groups] of this.calls) for (const group of groups.values()) this.computeAll(group, type);
    for (const [to, batches] of this.batches) for (const [from, batch] of batches) this.convert(batch, from, to);
  }

  close(): void {
    this.account.close();
  }

  private putLiteral(literal: Literal, type: DataType, into: Datum[], index: number): void {
    const ready = withoutCast(literal.value, type);
    into[index] = ready ?? null;
    if (ready !== undefined) return;
    const [from, value] = this.typed(literal, type);
    const batch = listIn(this.batches, type, from);
    if (batch.push({ literal, value, into, index }) === BATCH_ROWS) this.convert(batch, from, type);
  }

  private putCall(cell: Call, type: DataType, into: Datum[], index: number): void {
    const parts = this.takeApart(cell, type);
    const template = parts ? undefined : templateOf(cell);
    into[index] = parts ?? (template ? null : this.compute(cell, type));
    if (!template) return;
    const group = listIn(this.calls, type, template.key);
    if (group.push({ ...template, into, index }) === BATCH_ROWS) this.computeAll(group, type);
  }

  /** Empties the group. */
  private computeAll(group: PendingCall[], type: DataType): void {
    const together =
      group.length >= MIN_TEMPLATE_ROWS ? evaluateTogether(this.binder, this.account, group, type) : undefined;
    for (const [row, { call, into, index }] of group.entries())
      into[index] = together ? together[row]! : this.compute(call, type);
    group.length = 0;
  }

  private typed({ value, span }: Literal, to: DataType): [DataType, Scalar] {
    if (typeof value === "string") return [LITERAL_TYPES.text, value];
    if (typeof value === "boolean") return [LITERAL_TYPES.truth, Number(value)];
    if (typeof value === "bigint") return [value > MAX_INT64 ? LITERAL_TYPES.unsigned : LITERAL_TYPES.signed, value];
    // A float would lose digits on the way.
    const text = this.binder.context.sql.slice(span.start, span.end);
    return to.kind === "Decimal" && PLAIN_NUMBER.test(text) ? [LITERAL_TYPES.text, text] : [LITERAL_TYPES.float, value];
  }

  /** The elements of a constructor are cells too, so they need no type in common. */
  private takeApart({ name, args }: Call, type: DataType): Datum[] | undefined {
    const parts: Datum[] = [];
    if (name === "array" && type.kind === "Array") {
      for (const [i, arg] of args.entries()) this.put(arg, type.element, parts, i);
    } else if (name === "tuple" && type.kind === "Tuple" && args.length === type.elements.length) {
      for (const [i, arg] of args.entries()) this.put(arg, type.elements[i]!, parts, i);
    } else if (name === "map" && type.kind === "Map" && args.length % 2 === 0) {
      for (let i = 0; i < args.length; i += 2) {
        const pair: Datum[] = [];
        this.put(args[i], type.key, pair, 0);
        this.put(args[i + 1], type.value, pair, 1);
        parts.push(pair);
      }
    } else return undefined;
    return parts;
  }

  private compute(cell: Expression, type: DataType): Datum {
    const expr = bindOverRow(this.scope, cell);
    if (callsUserCode(expr)) throw this.binder.unsupported(cell.span, "A user's function in VALUES");
    return this.binder.at(cell.span, () => {
      const isNull = expr.type.nullable && this.valueOf(expr) === null;
      return isNull ? this.emptyValueOf(type) : this.valueOf(castStrictly(expr, type));
    });
  }

  private emptyValueOf(type: DataType): Datum {
    if (!this.emptyValues.has(type))
      this.emptyValues.set(type, this.valueOf(bindOverRow(this.scope, emptyValue(type))));
    return this.emptyValues.get(type)!;
  }

  private valueOf(expr: Expr): Datum {
    if (expr.kind === "constant" && !isNested(expr.type)) return expr.value;
    const { account } = this;
    return account.scoped(() => {
      const [result] = compileExpressions(account, [expr])({ rows: 1, columns: [] });
      return datumReader(account.heap, result!)(0);
    });
  }

  /** Empties the batch. */
  private convert(batch: Pending[], from: DataType, to: DataType): void {
    if (batch.length === 0) return;
    const { account, binder } = this;
    const conversion = binder.at(batch[0]!.literal.span, () => castStrictly(column(0, from), to));
    const program = compileExpressions(account, [conversion]);
    const run = (cells: readonly Pending[]): void =>
      account.scoped(() => {
        const values = buildColumn(account, from, cells.length, (row) => cells[row]!.value);
        const read = datumReader(account.heap, program({ rows: cells.length, columns: [values] })[0]!);
        for (const [row, { into, index }] of cells.entries()) into[index] = read(row);
      });
    try {
      run(batch);
    } catch (error) {
      // One at a time, to point at the culprit.
      if (error instanceof MillraceError) for (const cell of batch) binder.at(cell.literal.span, () => run([cell]));
      throw error;
    }
    batch.length = 0;
  }
}

function listIn<Key, Item>(lists: Map<DataType, Map<Key, Item[]>>, type: DataType, key: Key): Item[] {
  const ofType = lists.get(type) ?? new Map<Key, Item[]>();
  const list = ofType.get(key) ?? [];
  if (list.length === 0) lists.set(type, ofType.set(key, list));
  return list;
}

export function isNullLiteral(cell: Expression): boolean {
  return cell.kind === "literal" && cell.value === null;
}

/** A cast to a Nullable type would turn a mistake into NULL. */
function castStrictly(expr: Expr, type: DataType): Expr {
  return cast(expr, withNullable(type, false));
}

/** The commonest literals are values of their columns as they stand, or once they have wrapped as a cast would. */
function withoutCast(value: Literal["value"], type: DataType): Scalar | undefined {
  if (typeof value === "string") return type.kind === "String" ? value : undefined;
  if (isFloat(type)) return Number(value);
  // A cast would take it for seconds, but here it counts ticks.
  if (type.kind === "DateTime64" && typeof value === "bigint") return value;
  if (typeof value !== "bigint" || !isInteger(type) || type.kind === "Bool") return undefined;
  return widthOf(type) === 8 ? value : Number(BigInt.asIntN(32, value));
}
