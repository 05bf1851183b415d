import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import type { InputFile } from "../input-file.js";

const OUTPUT_BYTES = 2 ** 20;

/** The contents of all the members of a gzip file. */
export async function* gunzip(input: InputFile): AsyncGenerator<Uint8Array, void> {
  const decoder = createGunzip({ chunkSize: OUTPUT_BYTES });
  // An error in either stream comes out of the last.
  yield* pipeline(input.pieces(0, input.size), decoder, () => {});
  // The decoder takes a zero after a member for padding, and stops without looking further.
  for await (const piece of input.pieces(decoder.bytesWritten, input.size)) {
    if (piece.some((byte) => byte !== 0)) throw new Error("other data follows its end");
  }
}
