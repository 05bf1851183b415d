import { truncate } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { Readable } from "node:stream";
import { MAGIC } from "../../parquet/footer.js";
import { parquetFormat } from "../../parquet/parquet-format.js";
import type { PlainCopies } from "../compressed/plain-copies.js";
import { copyError } from "../file-errors.js";
import { InputFile } from "../input-file.js";
import type { FileScan, OpenOptions } from "../input-format.js";
import { openFile } from "../open-file.js";
import { get } from "./http.js";
import { type RemoteFile, storePart } from "./remote-file.js";
import type { WebAddress } from "./web-address.js";

/** The first request gets this much of the end of a Parquet file, which holds most footers whole. */
const TAIL_BYTES = 64 * 1024;

/** Opens a file on the web. Parquet is fetched in the parts that a scan needs if the server allows it, and all else whole. */
export async function openUrl(address: WebAddress, copies: PlainCopies, options: OpenOptions): Promise<FileScan> {
  const { path, url, authorization } = address;
  const { signal } = options;
  const key = JSON.stringify([url, authorization]);
  const tail = isParquet(path, options) && !copies.has(key) ? await get(address, signal, `-${TAIL_BYTES}`) : undefined;
  if (typeof tail?.content === "object" && tail.content.end === tail.content.fileSize) {
    const { start, fileSize: size } = tail.content;
    const plainCopy = await copies.write(path, Readable.from([]), signal);
    await truncate(plainCopy, size).catch((error) => Promise.reject(copyError(path, dirname(plainCopy), error)));
    const remote = { ...address, plainCopy, size, version: tail.version, fetchedFrom: start };
    await storePart(remote, start, tail);
    if (await endsAsParquet(remote)) return parquetFormat.open(path, { ...options, plainCopy, remote });
  }
  if (tail?.content !== "whole") await tail?.discard();
  const download = async (): Promise<AsyncIterable<Uint8Array>> =>
    (tail?.content === "whole" ? tail : await get(address, signal)).body;
  return openFile(path, { ...options, plainCopy: await copies.of(path, options, { key, open: download }) });
}

function isParquet(path: string, { format = "auto" }: OpenOptions): boolean {
  return format === "auto" ? parquetFormat.extensions.includes(extname(path).toLowerCase()) : /^parquet$/i.test(format);
}

/** One that does not may be compressed, or in another format. */
async function endsAsParquet({ path, plainCopy, size }: RemoteFile): Promise<boolean> {
  const file = await InputFile.open(path, { plainCopy });
  const ending = await file.bytes(Math.max(0, size - MAGIC.length), size).finally(() => file.close());
  return ending.toString("latin1") === MAGIC;
}
