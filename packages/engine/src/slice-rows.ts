import { Chunk, sliceRows } from "@millrace/chunk/internal";
import { type Pipe, Processor, type Status } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";

/** As many as the caller turns into JavaScript values in about ten milliseconds. */
const VALUES_PER_SLICE = 65_536;

/** Cuts the chunks of one stream down, so that converting one does not stall the caller's event loop. */
export function sliceForCaller(pipe: Pipe): Pipe {
  const maxRows = Math.ceil(VALUES_PER_SLICE / Math.max(1, pipe.header.length));
  return pipe.through(({ header, role }) =>
    role === "main" ? describe(SliceRows, { inputs: [header], outputs: [header], options: { maxRows } }) : undefined,
  );
}

/** Passes small chunks on as they are, and others in slices. No bytes move. */
export class SliceRows extends Processor<{ readonly maxRows: number }> {
  static readonly kind = "SliceRows";
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly whole = this.state.payload(this.input.header);
  private readonly slice = this.state.payload(this.output.header);
  private readonly rowsSent = this.state.number();

  prepare(): Status {
    const { input, output, whole, slice } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!slice.isEmpty) {
      output.push(slice.take());
      return "PortFull";
    }
    if (!whole.isEmpty) return "Ready";
    if (input.isFinished()) return this.finish();
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    const payload = input.pullData(true);
    if (payload.isFailure || payload.rows <= this.options.maxRows) {
      output.push(payload);
      return "PortFull";
    }
    whole.put(payload);
    this.rowsSent.value = 0;
    return "Ready";
  }

  override work(): void {
    const chunk = this.whole.peek();
    const first = this.rowsSent.value;
    const rows = Math.min(chunk.rows - first, this.options.maxRows);
    this.slice.put(Chunk.create(this.account, this.output.header, sliceRows(chunk, first, rows)));
    this.rowsSent.value += rows;
    if (first + rows === chunk.rows) this.whole.clear();
  }
}
