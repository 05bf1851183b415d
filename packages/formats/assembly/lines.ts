// Text as lines. Each ends with LF or CRLF, but the last needs neither.
import { VIEW_BYTES } from "../../chunk/src/column/string-layout";
import { setView } from "../../kernels/assembly/lib/view";
import { byteAt, CR, find, LF } from "./csv/bytes";

export function countLines(start: usize, end: usize): u32 {
  let lines: u32 = 0;
  for (let at = start; at < end; at = find(LF, at, end) + 1) lines++;
  return lines;
}

export function viewLines(start: usize, end: usize, views: usize): void {
  for (let at = start; at < end; views += VIEW_BYTES) {
    const lineBreak = min(find(LF, at, end), end);
    const isCrlf = lineBreak > at && lineBreak < end && byteAt(lineBreak - 1) == CR;
    setView(views, at, <u32>(lineBreak - at) - <u32>isCrlf);
    at = lineBreak + 1;
  }
}
