import { buildColumn, defaultScalar } from "@millrace/chunk/internal";
import { BOUNDS_BYTES, compileExpressions } from "@millrace/functions";
import type { Status } from "@millrace/graph";
import { ROW_NEXT } from "@millrace/kernels";
import { hostOf, userCodeOf } from "../expressions/user-code.js";
import { allocateIndex } from "./join-index.js";
import { Counter, type TableOptions } from "./join-table.js";
import { TableUser } from "./table-user.js";

/** Stores one stream's rows in a join's table. Its output carries no rows: that it has finished is all that it says. */
export class FillingRightJoinSide extends TableUser<{ readonly table: TableOptions; readonly stream: number }> {
  static readonly kind = "FillingRightJoinSide";
  private readonly pulled = this.state.payload(this.input.header);
  private readonly hasEnded = this.state.flag();
  private program: ReturnType<typeof compileExpressions> | undefined;

  prepare(): Status {
    const { input, output } = this;
    if (output.isFinished() || this.hasEnded.value) return this.finish();
    if (!output.isNeeded()) return "PortFull";
    if (input.isFinished()) return "Ready";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    this.pulled.put(input.pull(true));
    return "Ready";
  }

  override work(): void {
    const { account, table, joining } = this;
    const { stored, fillers } = table.options;
    const part = table.part(this.options.stream);
    if (this.pulled.isEmpty) {
      part.finish(joining);
      this.hasEnded.value = true;
      if (table.count(Counter.fillersEnded) === fillers) allocateIndex(account, table, joining, this.makeBlankRow());
      return;
    }
    const chunk = this.pulled.peek();
    this.program ??= compileExpressions(account, stored, hostOf(this.context, userCodeOf(stored)));
    part.add(joining, { rows: chunk.rows, columns: this.program(chunk) });
    this.pulled.clear();
  }

  private makeBlankRow(): number {
    const { account, table, joining } = this;
    const columns = table.options.shape.types.map((type) => buildColumn(account, type, 1, () => defaultScalar(type)));
    const row = account.allocate(joining.layout.bytes);
    joining.store({ rows: 1, columns }, row, account.temporary(BOUNDS_BYTES), table.part(this.options.stream).arena);
    account.heap.u32[(row + ROW_NEXT) >>> 2] = 0;
    return row;
  }
}
