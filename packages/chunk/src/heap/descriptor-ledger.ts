import { closeSync } from "node:fs";

/** The most files that one thread holds open for reading. */
export const MAX_NOTED_DESCRIPTORS = 64;
const VACANT = -1;

/** The files that one thread has open, written where the caller can find them if that thread dies. */
export class DescriptorLedger {
  /** This thread's. A worker replaces it with the one that it was given. */
  static own = DescriptorLedger.create();

  static create(): DescriptorLedger {
    const bytes = new SharedArrayBuffer(MAX_NOTED_DESCRIPTORS * Int32Array.BYTES_PER_ELEMENT);
    return new DescriptorLedger(new Int32Array(bytes).fill(VACANT));
  }

  constructor(readonly slots: Int32Array) {}

  note(descriptor: number): void {
    this.slots[this.slots.indexOf(VACANT)] = descriptor;
  }

  /** It is struck out first, since closing a number twice could close somebody else's file. */
  close(descriptor: number): void {
    this.slots[this.slots.indexOf(descriptor)] = VACANT;
    closeSync(descriptor);
  }

  /** For the ledger of a thread that has ended. */
  closeAll(): void {
    for (const descriptor of this.slots) if (descriptor !== VACANT) this.close(descriptor);
  }
}
