// Frames are found here and decoded one by one, so that no decoder can pass over a cut or a later frame.
import { pipeline, type Transform } from "node:stream";
import zlib from "node:zlib";
import type { InputFile } from "../input-file.js";
import { ZstdChecksum } from "./xxhash.js";

const FRAME_MAGIC = 0xfd2fb528;
/** Its low four bits are free. */
const SKIPPABLE_MAGIC = 0x184d2a50;
const MAGIC_BYTES = 4;
const CHECKSUM_BYTES = 4;
const BLOCK_HEADER_BYTES = 3;
const RLE_BLOCK = 1;
const MAX_BLOCK_BYTES = 128 * 1024;
/** The reference decoder's default limit. */
const MAX_WINDOW_BYTES = 128 * 2 ** 20;
// Bits of a frame's descriptor.
const SINGLE_SEGMENT = 1 << 5;
const HAS_CHECKSUM = 1 << 2;

interface Frame {
  readonly start: number;
  /** Where each block but the last ends. */
  readonly cuts: readonly number[];
  readonly end: number;
  readonly contentBytes: number | undefined;
  readonly checksum: number | undefined;
}

/** The contents of all the frames of a Zstandard file. */
export async function* unzstd(input: InputFile): AsyncGenerator<Uint8Array, void> {
  // Node has it from 22.15, and the types are those of Node 20.
  const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: zlib.ZlibOptions) => Transform };
  const cursor = new Cursor(input);
  while (cursor.offset < input.size) {
    const frame = await nextFrame(cursor);
    if (!frame) continue;
    if (!createZstdDecompress) yield* decodeByBlock(input, frame);
    else
      yield* pipeline(
        input.pieces(frame.start, frame.end),
        createZstdDecompress({ chunkSize: MAX_BLOCK_BYTES }),
        () => {},
      );
  }
}

/** This decoder runs on the event loop, so it gets one block between two reads. It checks neither size nor sum. */
async function* decodeByBlock(input: InputFile, frame: Frame): AsyncGenerator<Uint8Array, void> {
  const { Decompress } = await import("fzstd");
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block));
  const checksum = frame.checksum === undefined ? undefined : new ZstdChecksum();
  let [from, contentBytes] = [frame.start, 0];
  for (const to of [...frame.cuts, frame.end]) {
    decoder.push(await input.bytes(from, to), to === frame.end);
    from = to;
    for (const block of blocks.splice(0)) {
      checksum?.add(block);
      contentBytes += block.length;
      yield block;
    }
  }
  if (contentBytes !== (frame.contentBytes ?? contentBytes)) throw new Error("a frame has the wrong length");
  if (checksum?.value !== frame.checksum) throw new Error("a frame has the wrong checksum");
}

/** Passes over one frame. A skippable one gives nothing. */
async function nextFrame(cursor: Cursor): Promise<Frame | undefined> {
  const start = cursor.offset;
  const magic = await cursor.number(MAGIC_BYTES);
  if ((magic & ~0xf) === SKIPPABLE_MAGIC) {
    cursor.skip(await cursor.number(4));
    return undefined;
  }
  if (magic !== FRAME_MAGIC) throw new Error("a frame does not start as it should");

  const descriptor = await cursor.number(1);
  const window = descriptor & SINGLE_SEGMENT ? undefined : await cursor.number(1);
  if ((await cursor.number([0, 1, 2, 4][descriptor & 3]!)) !== 0) throw new Error("it needs a dictionary");
  const sizeBytes = [window === undefined ? 1 : 0, 2, 4, 8][descriptor >> 6]!;
  const size = (await cursor.number(sizeBytes)) + (sizeBytes === 2 ? 256 : 0);
  const windowBytes = window === undefined ? size : 2 ** (10 + (window >> 3)) * (1 + (window & 7) / 8);
  if (windowBytes > MAX_WINDOW_BYTES) throw new Error(`its window is over ${MAX_WINDOW_BYTES / 2 ** 20} MiB`);

  const cuts: number[] = [];
  while (!(await skipBlock(cursor))) cuts.push(cursor.offset);
  const checksum = descriptor & HAS_CHECKSUM ? await cursor.number(CHECKSUM_BYTES) : undefined;
  return { start, cuts, end: cursor.offset, contentBytes: sizeBytes > 0 ? size : undefined, checksum };
}

/** Returns whether the block was its frame's last. */
async function skipBlock(cursor: Cursor): Promise<boolean> {
  const header = await cursor.number(BLOCK_HEADER_BYTES);
  const [isLast, type, size] = [(header & 1) === 1, (header >> 1) & 3, header >> 3];
  if (size > MAX_BLOCK_BYTES) throw new Error("a block is too long");
  cursor.skip(type === RLE_BLOCK ? 1 : size);
  return isLast;
}

class Cursor {
  offset = 0;

  constructor(private readonly input: InputFile) {}

  skip(length: number): void {
    this.offset += length;
    if (this.offset > this.input.size) throw new Error("unexpected end of file");
  }

  /** Unsigned and little-endian. */
  async number(length: number): Promise<number> {
    this.skip(length);
    const bytes = await this.input.bytes(this.offset - length, this.offset);
    return bytes.reduceRight((value, byte) => value * 256 + byte, 0);
  }
}
