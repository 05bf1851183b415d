import type { Chunk, RowSet } from "@millrace/chunk/internal";
import { SimpleTransform } from "@millrace/graph/internal";
import type { Spelling } from "./spelling.js";
import { writeRows } from "./write-rows.js";

/** Turns each chunk into its lines of text, so that streams are formatted in parallel and keep their order. */
export class TextWriter extends SimpleTransform<Spelling> {
  static readonly kind: string = "TextWriter";

  protected transform(chunk: Chunk): RowSet | undefined {
    const text = writeRows(this.account, chunk, this.options, () => this.isCancelled);
    return this.isCancelled ? undefined : text;
  }
}
