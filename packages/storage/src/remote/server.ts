import { randomUUID } from "node:crypto";
import { addAbortSignal, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { ClickHouseClient } from "@clickhouse/client";
import { cancellation } from "@millrace/chunk/internal";
import type { ServerAddress } from "./address.js";
import { reportedError, requestError } from "./errors.js";
import { Reply } from "./reply.js";

/** The longest that a timer can be. A query may be silent for hours; TCP's keep-alive finds a peer that has gone. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
const KILL_TIMEOUT_MS = 2000;

export interface ServerRequest {
  readonly sql: string;
  /** The rows of an INSERT. */
  readonly data?: Readable | undefined;
  readonly settings?: Readonly<Record<string, string>> | undefined;
  readonly queryId?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A ClickHouse server, over HTTP. It needs no closing: idle sockets expire, and do not keep the process alive. */
export class Server {
  private client: Promise<ClickHouseClient> | undefined;

  constructor(readonly address: ServerAddress) {}

  /** Resolves when the server starts to answer, in the Native format. The caller must close the reply. */
  async send(request: ServerRequest): Promise<Reply> {
    const { signal, queryId = randomUUID() } = request;
    try {
      const { stream, summary } = await this.exec({ ...request, queryId }, "Native");
      const read = summary && { rowsRead: Number(summary.read_rows), bytesRead: Number(summary.read_bytes) };
      return new Reply(this.address, stream, read, () => this.kill(queryId));
    } catch (error) {
      if (signal?.aborted) await this.kill(queryId);
      throw this.failure(error, signal);
    }
  }

  /** The few rows of a question about the server, with each value as text. */
  async ask(request: ServerRequest): Promise<string[][]> {
    const { signal } = request;
    try {
      const { stream } = await this.exec(request, "TabSeparated");
      const answer = await text(signal ? addAbortSignal(signal, stream) : stream);
      const reported = /^(__exception__|Code: \d+[.,] )/m.test(answer) && reportedError(this.address, answer);
      if (reported) throw reported;
      return answer.match(/[^\n]+/g)?.map((line) => line.split("\t").map(unescaped)) ?? [];
    } catch (error) {
      throw this.failure(error, signal);
    }
  }

  private async exec(request: ServerRequest, format: "Native" | "TabSeparated"): ReturnType<ClickHouseClient["exec"]> {
    const { sql, data, settings, queryId = randomUUID(), signal } = request;
    this.client ??= openClient(this.address);
    const client = await this.client;
    signal?.throwIfAborted();
    // The client's own type for this setting lacks Native.
    const all: Record<string, string> = { ...settings, default_format: format };
    return client.exec({
      query: sql,
      query_id: queryId,
      clickhouse_settings: all,
      ...(data && { values: data }),
      ...(signal && { abort_signal: signal }),
    });
  }

  /** A server notices a closed connection only when it next writes. Failing here must not hide why the query ended. */
  private async kill(queryId: string): Promise<void> {
    const sql = `KILL QUERY WHERE query_id = '${queryId}' ASYNC`;
    await this.ask({ sql, signal: AbortSignal.timeout(KILL_TIMEOUT_MS) }).catch(() => {});
  }

  private failure(error: unknown, signal: AbortSignal | undefined): Error {
    if (!signal?.aborted) return requestError(this.address, error);
    return cancellation(signal.reason);
  }
}

async function openClient({ origin, username, password, database }: ServerAddress): Promise<ClickHouseClient> {
  const { createClient, ClickHouseLogLevel } = await import("@clickhouse/client");
  return createClient({
    ...{ url: origin, username, password, application: "millrace" },
    ...(database !== undefined && { database }),
    request_timeout: NO_TIMEOUT_MS,
    // A result that is read slowly must not hold up another.
    max_open_connections: Number.POSITIVE_INFINITY,
    log: { level: ClickHouseLogLevel.OFF },
  });
}

const ESCAPES: Readonly<Record<string, string>> = { 0: "\0", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

function unescaped(cell: string): string {
  return cell.replace(/\\(.)/gs, (_, char: string) => ESCAPES[char] ?? char);
}
