import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/** A stream with no chunks. */
export class NullSource extends Processor {
  static readonly kind = "NullSource";

  prepare(): Status {
    return this.finish();
  }
}

/** Reads a stream to its end and discards it. */
export class EmptySink extends Processor {
  static readonly kind = "EmptySink";

  prepare(): Status {
    const input = this.inputs[0]!;
    input.setNeeded();
    if (input.hasData()) input.pull().release();
    return input.isFinished() ? "Finished" : "NeedData";
  }
}

/** Refuses a stream. */
export class NullSink extends Processor {
  static readonly kind = "NullSink";

  prepare(): Status {
    return this.finish();
  }
}
