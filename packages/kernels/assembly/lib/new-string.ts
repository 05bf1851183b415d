// Writing a string into an arena.
import { ARENA_CURSOR } from "../../../chunk/src/column/string-layout";
import { allocateBytes, isInline, setView } from "./view";

/** Takes room for at most `bytes`. Nothing else may use the arena until `finishString`. */
@inline
export function beginString(arena: usize, bytes: u64): usize {
  // Asking for one more gives even an empty string a real address. The arena refuses what is too large.
  return allocateBytes(arena, <u32>min<u64>(bytes + 1, u32.MAX_VALUE));
}

/** Makes `target` the string from `start` to `end`, and gives back the room that it does not need. */
@inline
export function finishString(target: usize, start: usize, end: usize, arena: usize): void {
  const length = <u32>(end - start);
  setView(target, start, length);
  store<u32>(arena, isInline(length) ? start : end, ARENA_CURSOR);
}
