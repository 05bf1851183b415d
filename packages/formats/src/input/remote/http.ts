// GET requests. No error carries a cause, since `fetch` puts the whole URL in some of its own.

import { STATUS_CODES } from "node:http";
import { MillraceError } from "@millrace/chunk";
import { cancellation } from "@millrace/chunk/internal";
import { checkHost } from "../../access/hosts.js";
import { quoted } from "../file-errors.js";
import type { WebAddress } from "./web-address.js";

const OK = 200;
const PARTIAL_CONTENT = 206;
const RANGE_NOT_SATISFIABLE = 416;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 20;
const CONTENT_RANGE = /^bytes (\d{1,15})-(\d{1,15})\/(\d{1,15})$/;

/** Where a reply's bytes lie in the file. */
export interface Part {
  readonly start: number;
  readonly end: number;
  readonly fileSize: number;
}

export interface Reply {
  /** `unusable` is any answer to a range request that is neither the whole file nor a plain part of it. */
  readonly content: "whole" | "unusable" | Part;
  /** Differs between two replies if the server can tell that the file changed. */
  readonly version: string;
  /** It throws if the connection is cut. */
  readonly body: AsyncIterable<Uint8Array>;
  /** Gives up what is left of the body. */
  discard(): Promise<void>;
}

/** `range` is spelt as in HTTP, such as `0-99` or `-100`. */
export async function get(address: WebAddress, signal: AbortSignal | undefined, range?: string): Promise<Reply> {
  const response = await follow(address, signal, {
    "accept-encoding": "identity",
    ...(range && { range: `bytes=${range}` }),
  });
  const { status } = response;
  const discard = async (): Promise<void> => response.body?.cancel().catch(() => {});
  if (status !== OK && !(range && (status === PARTIAL_CONTENT || status === RANGE_NOT_SATISFIABLE))) {
    await discard();
    const problem = `the server answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
    throw networkError(address, signal, "RECEIVED_ERROR_FROM_REMOTE_IO_SERVER", problem);
  }
  const content = status === OK ? "whole" : (partOf(response) ?? "unusable");
  const version = response.headers.get("etag") ?? response.headers.get("last-modified") ?? "";
  return { content, version, body: bodyOf(response, address, signal, content), discard };
}

/** Follows redirects itself, to check each host before it is asked. Credentials never go to another origin. */
async function follow(
  address: WebAddress,
  signal: AbortSignal | undefined,
  common: Record<string, string>,
): Promise<Response> {
  const fail = (problem: string): MillraceError => networkError(address, signal, "NETWORK_ERROR", problem);
  let url = new URL(address.url);
  let { authorization } = address;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    checkHost(address.allowedHosts, url);
    const headers = { ...common, ...(authorization && { authorization }) };
    const response = await fetch(url, { headers, redirect: "manual", signal: signal ?? null }).catch((error) => {
      throw fail(reasonOf(error));
    });
    const location = response.headers.get("location");
    if (location === null || !REDIRECTS.includes(response.status)) return response;
    await response.body?.cancel().catch(() => {});
    const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (!next || !/^https?:$/.test(next.protocol)) throw fail("it redirects to something that is not on the web");
    if (next.origin !== url.origin) authorization = undefined;
    url = next;
  }
  throw fail("redirect count exceeded");
}

export function networkError(
  { path }: WebAddress,
  signal: AbortSignal | undefined,
  code: string,
  problem: string,
): MillraceError {
  if (signal?.aborted) return cancellation(signal.reason);
  return new MillraceError(code, `Cannot read ${quoted(path)}: ${problem}`);
}

function partOf({ status, headers }: Response): Part | undefined {
  const [first, last, fileSize] = CONTENT_RANGE.exec(headers.get("content-range") ?? "")?.slice(1) ?? [];
  const isEncoded = (headers.get("content-encoding") ?? "identity") !== "identity";
  if (status !== PARTIAL_CONTENT || fileSize === undefined || isEncoded) return undefined;
  return { start: Number(first), end: Number(last) + 1, fileSize: Number(fileSize) };
}

async function* bodyOf(
  { body }: Response,
  address: WebAddress,
  signal: AbortSignal | undefined,
  content: Reply["content"],
): AsyncGenerator<Uint8Array, void> {
  const expected = typeof content === "object" ? content.end - content.start : undefined;
  const fail = (problem: string): MillraceError => networkError(address, signal, "CANNOT_READ_ALL_DATA", problem);
  let received = 0;
  try {
    for await (const bytes of body ?? []) {
      received += bytes.length;
      if (received > (expected ?? received)) break;
      yield bytes;
    }
  } catch (error) {
    throw fail(`the transfer broke off after ${received} bytes (${reasonOf(error)})`);
  }
  if (received !== (expected ?? received)) throw fail(`the server announced ${expected} bytes, but sent ${received}`);
}

/** A system's code, such as ECONNREFUSED, or the words of `fetch` if they can hold no URL. */
function reasonOf(error: unknown): string {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  if (!(cause instanceof Error)) return "unknown error";
  if ("code" in cause && typeof cause.code === "string") return cause.code;
  return /^[a-z ]+$/i.test(cause.message) ? cause.message : "the request failed";
}
