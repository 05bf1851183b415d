// The hash functions of SQL, whose bits are fixed by their definitions. Each takes a string's view.
import { city, cityPair } from "./checksums/city";
import { sip } from "./checksums/sip";
import { spend } from "./lib/effort";
import { bytesOf, lengthOf } from "./lib/view";
import { xx32, xx64 } from "./lib/xxhash";

export { cityPair };

export function cityHash64(view: usize): u64 {
  spend(lengthOf(view));
  return city(bytesOf(view), lengthOf(view));
}

export function sipHash64(view: usize): u64 {
  spend(lengthOf(view));
  return sip(bytesOf(view), lengthOf(view));
}

export function xxHash32(view: usize): u64 {
  spend(lengthOf(view));
  return xx32(bytesOf(view), lengthOf(view));
}

export function xxHash64(view: usize): u64 {
  spend(lengthOf(view));
  return xx64(bytesOf(view), lengthOf(view));
}

/** SipHash of two hashes, which are put side by side in `room`. */
export function sipPair(first: u64, second: u64, room: usize): u64 {
  store<u64>(room, first);
  store<u64>(room, second, 8);
  return sip(room, 16);
}
