import { unescape as percentDecode } from "node:querystring";
import { MillraceError } from "@millrace/chunk";
import { notImplemented } from "@millrace/chunk/internal";
import type { AllowedHosts } from "../../access/hosts.js";
import { quoted } from "../file-errors.js";

/** A file on the web, as plain data. */
export interface WebAddress {
  /** The URL without its user, password and query, any of which may be a secret. Messages name only this. */
  readonly path: string;
  readonly url: string;
  readonly authorization: string | undefined;
  /** It holds for redirects too. */
  readonly allowedHosts: AllowedHosts;
}

export function isUrl(path: string): boolean {
  return /^[a-z][a-z\d+]+:\/\//i.test(path);
}

export function parseWebAddress(text: string, allowedHosts: AllowedHosts): WebAddress {
  if (!URL.canParse(text)) throw new MillraceError("BAD_ARGUMENTS", "The first argument of url is not a valid URL");
  const { protocol, origin, pathname, search, username, password } = new URL(text);
  if (protocol !== "http:" && protocol !== "https:") throw notImplemented(`The URL scheme ${quoted(protocol)}`);
  const credentials = Buffer.from([username, password].map((part) => percentDecode(part)).join(":"));
  const authorization = username || password ? `Basic ${credentials.toString("base64")}` : undefined;
  return { path: origin + pathname, url: origin + pathname + search, authorization, allowedHosts };
}
