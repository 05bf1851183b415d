import type { DataType } from "@millrace/chunk";
import type { NumberStorage } from "@millrace/chunk/internal";
import type { Operand, Routine, Term } from "@millrace/kernels";
import type { Cell } from "../compiler/cell.js";
import type { Signature } from "../signature.js";

/** One entry of the catalogue of aggregate functions. It never sees a row with a NULL argument. */
export interface AggregateFunction extends Signature {
  /** Its result over no rows is a value, where others' is NULL if an argument can be. */
  readonly isNeverNull?: true;
  bind(args: readonly { readonly type: DataType }[]): AggregateOverload;
}

/** One field of a group's state, in a hash table's entry or in a register. */
export interface StateField {
  /** A number, or the address of a string's view. */
  readonly value: Term;
  /** A string's bytes are copied. */
  set(value: Operand): void;
}

export interface AggregateOverload {
  readonly type: DataType;
  /** The state's fields. All zeros is the state of no rows. */
  readonly fields: readonly (NumberStorage | "view")[];
  update(routine: Routine, state: readonly StateField[], args: readonly Cell[]): void;
  merge(routine: Routine, state: readonly StateField[], other: readonly Term[], arena: Term): void;
  finish(routine: Routine, state: readonly Term[]): Term;
}
