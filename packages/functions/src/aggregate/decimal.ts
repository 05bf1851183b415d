// Decimals of every width are totalled in 128 bits, which wrap, as they do in ClickHouse.
import type { DataType } from "@millrace/chunk";
import { decimalType, MAX_DECIMAL_PRECISION } from "@millrace/chunk/internal";
import type { Routine, Term } from "@millrace/kernels/internal";
import { HIGH_WORD } from "../scalar/decimal/wide.js";
import { decimalScaleOf, isWide } from "../types/decimals.js";
import type { EmittedAggregate } from "./definition.js";

function addTo(routine: Routine, total: Term, amount: Term, isAmountWide: boolean): void {
  const low = routine.let(isAmountWide ? amount.load("u64") : amount.to("i64").to("u64"));
  const high = isAmountWide ? amount.load("u64", HIGH_WORD) : amount.to("i64").shr(63).to("u64");
  const sum = routine.let(total.load("u64").add(low));
  routine.store("u64", total, total.load("u64", HIGH_WORD).add(high).add(sum.lt(low).to("u64")), HIGH_WORD);
  routine.store("u64", total, sum);
}

export function decimalSum(type: DataType): EmittedAggregate {
  return {
    type: decimalType(MAX_DECIMAL_PRECISION, decimalScaleOf(type)),
    fields: ["i128"],
    update: (routine, [total], [cell]) => addTo(routine, total!.value, cell!.value, isWide(type)),
    merge: (routine, [total], [other]) => addTo(routine, total!.value, other!, true),
    finish: (_, [total]) => total!,
  };
}
