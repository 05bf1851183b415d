// Cuts each of a column's strings into an array of at most `limit` pieces, which share its bytes.
import { VIEW_BYTES } from "../../chunk/src/column/string-layout";
import { byteAt } from "./lib/ascii";
import { addPiece, endList } from "./lib/pieces";
import { findBytes, NOT_FOUND } from "./lib/search";
import { nextCharacter } from "./lib/utf8";
import { bytesOf, endOf, lengthOf } from "./lib/view";

export { beginPieces, countPieces } from "./lib/pieces";

/** The separator must not be empty. */
export function splitAt(texts: usize, rows: u32, separator: usize, separatorLength: u32, limit: u32): void {
  for (let view = texts; view < texts + rows * VIEW_BYTES; view += VIEW_BYTES) {
    const text = bytesOf(view);
    let from: u32 = 0;
    while (true) {
      const at = findBytes(text, lengthOf(view), separator, separatorLength, from);
      if (at == NOT_FOUND) break;
      addPiece(text + from, text + at);
      from = at + separatorLength;
    }
    addPiece(text + from, endOf(view));
    endList(limit);
  }
}

export function splitIntoBytes(texts: usize, rows: u32, limit: u32): void {
  for (let view = texts; view < texts + rows * VIEW_BYTES; view += VIEW_BYTES) {
    for (let at = bytesOf(view); at < endOf(view); at++) addPiece(at, at + 1);
    endList(limit);
  }
}

/** A token is a run of the bytes that the table of 256 flags marks. */
export function splitIntoTokens(texts: usize, rows: u32, isInToken: usize, limit: u32): void {
  for (let view = texts; view < texts + rows * VIEW_BYTES; view += VIEW_BYTES) {
    const end = endOf(view);
    for (let at = bytesOf(view); at < end; at++) {
      const start = at;
      while (at < end && load<bool>(isInToken + byteAt(at))) at++;
      if (at > start) addPiece(start, at);
    }
    endList(limit);
  }
}

/** Every run of `size` characters. */
export function ngrams(texts: usize, rows: u32, size: u32): void {
  for (let view = texts; view < texts + rows * VIEW_BYTES; view += VIEW_BYTES) {
    const end = endOf(view);
    let start = bytesOf(view);
    let characters: u32 = 0;
    for (let at = start; at < end; ) {
      at = nextCharacter(at, end);
      if (++characters < size) continue;
      addPiece(start, at);
      start = nextCharacter(start, end);
    }
    endList();
  }
}
