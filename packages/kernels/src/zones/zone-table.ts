import type { Account, TimeZone } from "@millrace/chunk/internal";
import { FIRST_SPAN, NO_ZONE, PERIOD_BYTES, PERIOD_END, PERIOD_OFFSET, SPAN_BITS, SPAN_COUNT } from "./zone-layout.js";

const FIRST_PERIOD = 2 * SPAN_COUNT;
const NEVER = 2n ** 63n - 1n;

const encoded = new WeakMap<TimeZone, Uint8Array>();

/** The table that kernels convert times by. */
export function zoneTableBytes(zone: TimeZone): Uint8Array {
  const bytes = encoded.get(zone) ?? encode(zone);
  encoded.set(zone, bytes);
  return bytes;
}

/** A copy of the table in the heap, which is cheap beside the chunk that needs it. */
export function temporaryZoneTable(account: Account, zone: TimeZone | undefined): number {
  if (!zone) return NO_ZONE;
  const bytes = zoneTableBytes(zone);
  const address = account.temporary(bytes.length);
  account.heap.u8.set(bytes, address);
  return address;
}

function encode({ periods }: TimeZone): Uint8Array {
  const table = Buffer.alloc(FIRST_PERIOD + periods.length * PERIOD_BYTES);
  let span = 0;
  for (const [index, { end, offset }] of periods.entries()) {
    const period = FIRST_PERIOD + index * PERIOD_BYTES;
    table.writeBigInt64LE(Number.isFinite(end) ? BigInt(end) : NEVER, period + PERIOD_END);
    table.writeBigInt64LE(BigInt(offset), period + PERIOD_OFFSET);
    while (span < SPAN_COUNT && (FIRST_SPAN + span) * 2 ** SPAN_BITS < end) table.writeUInt16LE(period, 2 * span++);
  }
  return table;
}
