// Repetition and definition levels, a word each. They are worked out from the outermost type inwards. An entry whose
// definition level is `reached` stands for the next row of the column in hand; the others ended at an empty list.
import { LIST_BYTES, LIST_LENGTH } from "../../../chunk/src/column/list-layout";

/** Replaces each list's entry by those of its elements. Returns the new number of entries. */
export function enterLists(
  newRepetitions: usize,
  newDefinitions: usize,
  repetitions: usize,
  definitions: usize,
  count: u32,
  reached: u32,
  lists: usize,
): u32 {
  let out: u32 = 0;
  for (let at: u32 = 0; at < count; at++) {
    const definition = load<u32>(definitions + at * 4);
    let length: u32 = 0;
    if (definition == reached) {
      length = load<u32>(lists, LIST_LENGTH);
      lists += LIST_BYTES;
    }
    store<u32>(newRepetitions + out * 4, load<u32>(repetitions + at * 4));
    store<u32>(newDefinitions + out++ * 4, definition + <u32>(length > 0));
    for (; length > 1; length--, out++) {
      // Only lists raise either level on the way in, so the two are equal.
      store<u32>(newRepetitions + out * 4, reached + 1);
      store<u32>(newDefinitions + out * 4, reached + 1);
    }
  }
  return out;
}

/** Raises the level of each value that is not NULL, and lists its row. `nulls` may be 0. Returns how many there are. */
export function enterNullable(presentRows: usize, definitions: usize, count: u32, reached: u32, nulls: usize): u32 {
  let present: u32 = 0;
  let row: u32 = 0;
  for (let at: u32 = 0; at < count; at++) {
    if (load<u32>(definitions + at * 4) != reached) continue;
    const isPresent = <u32>(nulls == 0 || load<u8>(nulls + row) == 0);
    store<u32>(definitions + at * 4, reached + isPresent);
    store<u32>(presentRows + present * 4, row++);
    present += isPresent;
  }
  return present;
}
