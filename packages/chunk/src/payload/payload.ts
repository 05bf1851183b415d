import type { Account } from "../heap/account.js";

/**
 * A payload's place in its input's order: it is number `index` of those cut from range `range`, and `last` marks the
 * end of that range. Ranges count up from 0, and each travels whole on one stream.
 */
export interface Sequence {
  readonly range: number;
  readonly index: number;
  readonly last: boolean;
}

// Every payload's block starts with the range, a double, and then these words.
const INDEX = 2;
const FLAGS = 3;
export const PAYLOAD_WORDS = 4;

const IS_FAILURE = 1;
const IS_SEQUENCED = 2;
const IS_LAST = 4;

/** What travels through a port: a handle on one block of the heap. Whoever holds it passes it on or releases it. */
export abstract class PayloadHandle {
  // Every hop makes several handles, and V8 builds them faster from assignments than from class fields.
  declare readonly account: Account;
  declare readonly address: number;

  constructor(account: Account, address: number) {
    this.account = account;
    this.address = address;
  }

  /** Absent where the order does not matter. */
  get sequence(): Sequence | undefined {
    const { u32, f64 } = this.account.heap;
    const base = this.address >>> 2;
    const flags = u32[base + FLAGS]!;
    if ((flags & IS_SEQUENCED) === 0) return undefined;
    return { range: f64[this.address >>> 3]!, index: u32[base + INDEX]!, last: (flags & IS_LAST) !== 0 };
  }

  /** Adds a holder, for sending the same payload two ways. */
  retain(): this {
    this.account.retain(this.address);
    return this;
  }

  release(): void {
    this.account.release(this.address);
  }
}

export function allocatePayload(account: Account, bytes: number, isFailure: boolean, sequence?: Sequence): number {
  const { u32, f64 } = account.heap;
  const address = account.allocate(4 * PAYLOAD_WORDS + bytes);
  let flags = isFailure ? IS_FAILURE : 0;
  if (sequence) {
    f64[address >>> 3] = sequence.range;
    u32[(address >>> 2) + INDEX] = sequence.index;
    flags |= sequence.last ? IS_SEQUENCED | IS_LAST : IS_SEQUENCED;
  }
  u32[(address >>> 2) + FLAGS] = flags;
  return address;
}

export function holdsFailure(account: Account, address: number): boolean {
  return (account.heap.u32[(address >>> 2) + FLAGS]! & IS_FAILURE) !== 0;
}
