import type { DataType } from "@millrace/chunk";
import type { UserCode } from "@millrace/graph/internal";

/** A user's aggregate function, as plain data. */
export interface UserAggregate {
  readonly name: string;
  readonly args: readonly DataType[];
  readonly returns: DataType;
  /** An object with `init`, `add`, `merge` and `finish`. */
  readonly code: UserCode;
}
