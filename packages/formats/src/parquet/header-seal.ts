// A page's checksum leaves out its header. Ours may end with one of their own, in a field that other readers skip.
import { crc32 } from "node:zlib";
import { check } from "./limits.js";
import type { Struct } from "./thrift.js";

/** Far past the fields that Parquet defines. It holds the four bytes of a CRC-32, the lowest first. */
export const SEAL_FIELD = 19794;
export const SEAL_BYTES = 4;
/** The seal, and the byte that ends the header. */
const TRAILER_BYTES = SEAL_BYTES + 1;

/** Fills in the seal of a header whose last field is room for it. */
export function seal(header: Buffer): void {
  const at = header.length - TRAILER_BYTES;
  header.writeUInt32LE(crc32(header.subarray(0, at)), at);
}

export function checkSeal(header: Struct, bytes: Buffer): void {
  if (!header.has(SEAL_FIELD)) return;
  const at = bytes.length - TRAILER_BYTES;
  check(at > 0 && bytes.readUInt32LE(at) === crc32(bytes.subarray(0, at)), "a page's header fails its checksum");
}
