// The numbers that Arrow's Schema.fbs, Message.fbs and File.fbs fix: enumerations, and the slots of tables.

export const MAGIC = "ARROW1";
export const CONTINUATION = -1;
export const ALIGNMENT = 8;
export const VERSION = { v4: 3, v5: 4 } as const;
export const HEADER = { schema: 1, dictionary: 2, batch: 3 } as const;
export const CODEC = { lz4Frame: 0, zstd: 1 } as const;
/** A time unit's number is a third of its digits after the second. */
export const DIGITS_PER_UNIT = 3;

export const TYPES =
  `None Null Int FloatingPoint Binary Utf8 Bool Decimal Date Time Timestamp Interval List Struct Union
  FixedSizeBinary FixedSizeList Map Duration LargeBinary LargeUtf8 LargeList RunEndEncoded BinaryView Utf8View ListView
  LargeListView`.split(/\s+/);

export const MESSAGE = { version: 0, headerType: 1, header: 2, bodyLength: 3 } as const;
export const FOOTER = { version: 0, schema: 1, dictionaries: 2, batches: 3 } as const;
export const SCHEMA = { endianness: 0, fields: 1, metadata: 2 } as const;
export const KEY_VALUE = { key: 0, value: 1 } as const;
export const FIELD = { name: 0, nullable: 1, typeType: 2, type: 3, dictionary: 4, children: 5, metadata: 6 } as const;
export const ENCODING = { id: 0, indexType: 1 } as const;
export const BATCH = { length: 0, nodes: 1, buffers: 2, compression: 3, variadicCounts: 4 } as const;
export const DICTIONARY = { id: 0, data: 1, isDelta: 2 } as const;

/** In a field's metadata, these make 16 bytes a UUID. */
export const EXTENSION_KEY = "ARROW:extension:name";
export const UUID_EXTENSION = "arrow.uuid";
