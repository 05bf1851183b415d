import { type DataType, type Header, MillraceError, typeName } from "@millrace/chunk";
import { Chunk, type Column, childTypes, sliceRows, withoutLowCardinality } from "@millrace/chunk/internal";
import type { NativeBlock } from "@millrace/formats";
import { Pipe } from "@millrace/graph";
import { describe, type GeneratedRows, Source } from "@millrace/graph/internal";
import type { Reply } from "./reply.js";

export interface RemoteRead {
  open(signal: AbortSignal): Promise<Reply>;
  readonly maxBlockRows: number;
  readonly isSequenced: boolean;
}

/** One stream of a server's rows. It is on the caller, which owns the socket, so no worker waits for the network. */
export function remotePipe(header: Header, options: RemoteRead): Pipe {
  return Pipe.from(() => describe(RemoteSource, { outputs: [header], options, placement: "caller" }));
}

export class RemoteSource extends Source<RemoteRead> {
  static readonly kind = "RemoteSource";
  private readonly ending = new AbortController();
  private readonly block = this.state.payload(this.output.header);
  private reply: Reply | undefined;
  private rowsGiven = 0;
  private chunksGiven = 0;

  protected generate(): GeneratedRows | undefined {
    if (this.block.isEmpty && !this.receive()) return undefined;
    const { maxBlockRows, isSequenced } = this.options;
    const chunk = this.block.peek();
    const slice = sliceRows(chunk, this.rowsGiven, Math.min(chunk.rows - this.rowsGiven, maxBlockRows));
    this.rowsGiven += slice.rows;
    if (this.rowsGiven === chunk.rows) this.account.releaseLater(this.block.take().address);
    return { ...slice, sequence: isSequenced ? { range: this.chunksGiven++, index: 0, last: true } : undefined };
  }

  override dispose(): void {
    this.ending.abort();
    void this.reply?.close();
  }

  private receive(): boolean {
    const { reply, account } = this;
    if (!reply) {
      this.waitFor(this.open());
      return false;
    }
    const block = reply.peek(account);
    if (block === "wait") this.waitFor(reply.arrival());
    if (typeof block === "string") return false;
    reply.pass(block);
    const { header } = this.output;
    this.block.put(Chunk.create(account, header, { rows: block.rows, columns: columnsAs(header, block) }));
    this.rowsGiven = 0;
    return true;
  }

  private async open(): Promise<void> {
    const { signal } = this.ending;
    this.reply = await this.options.open(signal);
    if (signal.aborted) await this.reply.close();
  }
}

/** A read of no columns is sent one all the same, to count rows by. */
function columnsAs(header: Header, block: NativeBlock): Column[] {
  return header.map(({ name, type }, at) => {
    const sent = block.header[at]?.type;
    if (sent && layoutOf(sent) === layoutOf(type)) return withType(block.columns[at]!, type);
    const message = `The server described ${name} as ${typeName(type)}, but sent ${sent ? typeName(sent) : "nothing"}`;
    throw new MillraceError("TYPE_MISMATCH", message);
  });
}

/** Over HTTP a server leaves out the zone of a DateTime, and may leave out LowCardinality. */
function layoutOf(type: DataType): string {
  return typeName(withoutLowCardinality(type)).replace(/DateTime\('[^']*'\)/g, "DateTime");
}

function withType(column: Column, type: DataType): Column {
  const children = column.children?.map((child, at) => withType(child, childTypes(type)[at]!));
  return { ...column, type, ...(children && { children }) };
}
