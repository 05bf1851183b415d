// Builds a column of arrays of strings. Pieces that do not fit are still counted, so the caller can make room for them.
import { LIST_BYTES, LIST_LENGTH, LIST_START } from "../../../chunk/src/column/list-layout";
import { VIEW_BYTES } from "../../../chunk/src/column/string-layout";
import { setView } from "./view";

let nextList: usize = 0;
let views: usize = 0;
let capacity: u32 = 0;
let count: u32 = 0;
let listStart: u32 = 0;

export function beginPieces(lists: usize, target: usize, room: u32): void {
  nextList = lists;
  views = target;
  capacity = room;
  count = listStart = 0;
}

export function countPieces(): u32 {
  return count;
}

@inline
export function addPiece(start: usize, end: usize): void {
  if (count < capacity) setView(views + count * VIEW_BYTES, start, <u32>(end - start));
  count += <u32>(count != u32.MAX_VALUE);
}

/** Makes the pieces added since the last call the next row's array, of which at most `limit` are kept. */
@inline
export function endList(limit: u32 = u32.MAX_VALUE): void {
  const length = min(count - listStart, limit);
  store<u32>(nextList, listStart, LIST_START);
  store<u32>(nextList, length, LIST_LENGTH);
  nextList += LIST_BYTES;
  count = listStart += length;
}
