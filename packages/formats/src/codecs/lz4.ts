import { kernelsOf } from "@millrace/kernels/internal";
import { codecsModule } from "../generated/codecs.js";
import type { Decoder } from "./index.js";

const HADOOP_HEADER_BYTES = 8;
const FRAME = { magic: 0x184d2204, headBytes: 7, hasDictionary: 1, hasSize: 8, hasBlockChecksums: 16 };
// The word before a frame's block is its size, perhaps with this flag, or else the mark.
const IS_STORED = 2 ** 31;
const END_MARK = 0;

export const lz4Block: Decoder = (account, source, sourceBytes, target, targetBytes) => {
  if (sourceBytes === 0) return targetBytes === 0;
  const end = target + targetBytes;
  return (
    kernelsOf(codecsModule, account.heap).decodeLz4(source, source + sourceBytes, target, target, end) >>> 0 === end
  );
};

/** Each frame is a block after its decoded and its stored size, both big-endian. */
export const hadoopFrames: Decoder = (account, source, sourceBytes, target, targetBytes) => {
  const { u8 } = account.heap;
  let [read, written] = [0, 0];
  while (sourceBytes - read >= HADOOP_HEADER_BYTES) {
    const [decoded, stored] = [u8.readUInt32BE(source + read), u8.readUInt32BE(source + read + 4)];
    read += HADOOP_HEADER_BYTES;
    if (stored > sourceBytes - read || decoded > targetBytes - written) return false;
    if (!lz4Block(account, source + read, stored, target + written, decoded)) return false;
    read += stored;
    written += decoded;
  }
  return read === sourceBytes && written === targetBytes;
};

/** A block's matches may reach into the blocks before it. */
export const lz4Frame: Decoder = (account, source, sourceBytes, target, targetBytes) => {
  const { u8 } = account.heap;
  const frame = u8.subarray(source, source + sourceBytes);
  const flags = frame[4] ?? 0;
  if (frame.length < FRAME.headBytes || frame.readUInt32LE() !== FRAME.magic || flags & FRAME.hasDictionary)
    return false;
  const { decodeLz4 } = kernelsOf(codecsModule, account.heap);
  const end = target + targetBytes;
  let at = FRAME.headBytes + (flags & FRAME.hasSize ? 8 : 0);
  for (let filled = target; at + 4 <= frame.length; ) {
    const word = frame.readUInt32LE(at);
    if (word === END_MARK) return filled === end;
    const [block, size] = [source + at + 4, word % IS_STORED];
    at += 4 + size + (flags & FRAME.hasBlockChecksums ? 4 : 0);
    if (at > frame.length || (word >= IS_STORED && filled + size > end)) return false;
    if (word >= IS_STORED) filled += u8.copy(u8, filled, block, block + size);
    else filled = decodeLz4(block, block + size, target, filled, end) >>> 0;
    if (filled === 0) return false;
  }
  return false;
};
