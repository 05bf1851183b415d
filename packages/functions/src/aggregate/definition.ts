import type { DataType } from "@millrace/chunk";
import { invariant, type NumberStorage, storageOf } from "@millrace/chunk/internal";
import type { Operand, Routine, Term } from "@millrace/kernels";
import type { Cell } from "../compiler/cell.js";
import type { Signature } from "../signature.js";

/** One entry of the catalogue of aggregate functions. It never sees a row with a NULL argument. */
export interface AggregateFunction extends Signature {
  /** Its result over no rows is a value, where others' is NULL if an argument can be. */
  readonly isNeverNull?: true;
  bind(args: readonly { readonly type: DataType }[]): AggregateOverload;
}

export type FieldStorage = NumberStorage | "i128" | "view";

export function fieldStorageOf(type: DataType): FieldStorage {
  const storage = storageOf(type);
  invariant(storage !== "list" && storage !== "tuple", "A state cannot hold a nested value");
  return storage;
}

/** One field of a group's state, in a hash table's entry or in a register. */
export interface StateField {
  /** A number, or the address of a string's view or of a 128-bit integer. */
  readonly value: Term;
  /** A string's bytes are copied. */
  set(value: Operand): void;
}

export interface AggregateOverload {
  readonly type: DataType;
  /** The state's fields. All zeros is the state of no rows. */
  readonly fields: readonly FieldStorage[];
  update(routine: Routine, state: readonly StateField[], args: readonly Cell[]): void;
  merge(routine: Routine, state: readonly StateField[], other: readonly Term[], arena: Term): void;
  finish(routine: Routine, state: readonly Term[]): Term;
}
