import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { MillraceError } from "@millrace/chunk";
import type { Account } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels/internal";
import { codecsModule } from "../generated/codecs.js";

/** `lz4` is one raw block. `lz4-hadoop` is Parquet's older LZ4, which is Hadoop's frames or else a raw block. */
export type Codec = "snappy" | "zstd" | "gzip" | "lz4" | "lz4-hadoop" | "brotli";

/** Says whether the source was sound and filled the target exactly. */
type Decoder = (account: Account, source: number, sourceBytes: number, target: number, targetBytes: number) => boolean;

const HADOOP_HEADER_BYTES = 8;

const snappy: Decoder = (account, ...ranges) => {
  const { decodeSnappy, snappyWindowBytes } = kernelsOf(codecsModule, account.heap);
  return account.scoped(() => decodeSnappy(...ranges, account.temporary(snappyWindowBytes())) !== 0);
};

const lz4: Decoder = ({ heap }, ...ranges) => kernelsOf(codecsModule, heap).decodeLz4(...ranges) !== 0;

const zstd: Decoder = (account, ...ranges) => {
  const { decodeZstd, zstdScratchBytes } = kernelsOf(codecsModule, account.heap);
  return account.scoped(() => decodeZstd(...ranges, account.temporary(zstdScratchBytes())) !== 0);
};

/** Each frame is a block after its decoded and its stored size, both big-endian. */
const hadoopFrames: Decoder = (account, source, sourceBytes, target, targetBytes) => {
  const { u8 } = account.heap;
  let [read, written] = [0, 0];
  while (sourceBytes - read >= HADOOP_HEADER_BYTES) {
    const [decoded, stored] = [u8.readUInt32BE(source + read), u8.readUInt32BE(source + read + 4)];
    read += HADOOP_HEADER_BYTES;
    if (stored > sourceBytes - read || decoded > targetBytes - written) return false;
    if (!lz4(account, source + read, stored, target + written, decoded)) return false;
    read += stored;
    written += decoded;
  }
  return read === sourceBytes && written === targetBytes;
};

function throughZlib(decode: (bytes: Uint8Array, options: { maxOutputLength: number }) => Buffer): Decoder {
  return ({ heap: { u8 } }, source, sourceBytes, target, targetBytes) => {
    try {
      const bytes = decode(u8.subarray(source, source + sourceBytes), { maxOutputLength: targetBytes + 1 });
      return bytes.length === targetBytes && bytes.copy(u8, target) === targetBytes;
    } catch {
      return false;
    }
  };
}

const DECODERS: Readonly<Record<Codec, Decoder>> = {
  snappy,
  zstd,
  lz4,
  "lz4-hadoop": (...args) => hadoopFrames(...args) || lz4(...args),
  gzip: throughZlib(gunzipSync),
  brotli: throughZlib(brotliDecompressSync),
};

/** Decodes exactly `targetBytes` into the heap, or throws. It may overwrite the 32 bytes after them. */
export function decompress(
  account: Account,
  codec: Codec,
  source: number,
  sourceBytes: number,
  target: number,
  targetBytes: number,
): void {
  if (DECODERS[codec](account, source, sourceBytes, target, targetBytes)) return;
  throw new MillraceError("CANNOT_DECOMPRESS", `The ${codec} data is damaged, or does not hold ${targetBytes} bytes`);
}
