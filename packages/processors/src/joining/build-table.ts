import type { Pipe } from "@millrace/graph";
import { describe, type SharedBlock } from "@millrace/graph/internal";
import { userCodeOf } from "../expressions/user-code.js";
import { FillingRightJoinSide } from "./filling-right-join-side.js";
import { IndexingRightJoinSide } from "./indexing-right-join-side.js";
import type { TableOptions } from "./join-table.js";

/** Turns a pipe's rows into a table. The streams that result carry nothing, and all finish once it is built. */
export function addTableBuilding(pipe: Pipe, table: TableOptions, shared: SharedBlock): Pipe {
  const common = { outputs: [[]], shared };
  const imports = userCodeOf(table.stored);
  return (
    pipe
      .dropTotalsAndExtremes()
      .through(({ header, index: stream }) =>
        describe(FillingRightJoinSide, { ...common, inputs: [header], imports, options: { table, stream } }),
      )
      // A Resize finishes its outputs when all of its inputs have finished, so it serves as a barrier.
      .resize(table.indexers)
      .through(() => describe(IndexingRightJoinSide, { ...common, inputs: [[]], options: { table } }))
  );
}
