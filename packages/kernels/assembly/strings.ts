// One string at a time, for emitted loops to call. Strings are passed and returned as the addresses of views.
import { compareViews, moveToArena, viewsEqual } from "./lib/view";

export function equal(a: usize, b: usize): bool {
  return viewsEqual(a, b);
}

export function compare(a: usize, b: usize): i32 {
  return compareViews(a, b);
}

/** Copies the string at `source` to the view at `target`, and its bytes into the arena. */
export function copyToArena(target: usize, source: usize, arena: usize): void {
  v128.store(target, v128.load(source));
  moveToArena(target, arena);
}
