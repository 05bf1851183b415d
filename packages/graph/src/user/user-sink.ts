import type { Chunk } from "@millrace/chunk/internal";
import { Sink } from "../base/sink.js";
import type { HostOptions } from "./contract.js";
import { Guest, PENDING } from "./guest.js";

/** Hosts a user's sink. */
export class UserSink extends Sink<HostOptions> {
  static readonly kind = "UserSink";
  private readonly guest = new Guest(this.context, (event) => this.waitFor(event));

  protected consume(chunk: Chunk): void {
    this.guest.feed("write", chunk);
  }

  protected override onFinish(): void {
    if (this.guest.end("finish") !== PENDING) this.guest.complete();
  }

  override dispose(): void {
    this.guest.abort();
  }
}
