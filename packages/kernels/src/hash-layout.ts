// Plain integer constants only: the AssemblyScript kernels import this file too.

// A hash table is a dense array of entries, each starting with its 32-bit hash, and an open-addressed array of slots.
export const ENTRY_HASH = 0;
export const SLOT_HASH = 0;
/** The entry's address, or 0 in an empty slot. */
export const SLOT_ENTRY = 4;
export const SLOT_BYTES = 8;

// The low bits of a hash choose the slot, and the top ones the partition.
export const PARTITIONS = 256;
export const PARTITION_SHIFT = 24;
/** The bits below those split one partition again. */
export const SUBPARTITION_SHIFT = 16;
