import type { NumberStorage } from "@millrace/chunk/internal";
import type { MachineType } from "../fixed-module.js";
import type { Code } from "./encoding.js";

/** WebAssembly's types, with the integers told apart by sign so that an operation can choose its instruction. */
export type ValueType = "i32" | "u32" | "i64" | "u64" | "f32" | "f64" | "v128";
export type MemoryType = NumberStorage | "v128";

export const MACHINE_TYPE: Readonly<Record<ValueType, MachineType>> = {
  i32: "i32",
  u32: "i32",
  i64: "i64",
  u64: "i64",
  f32: "f32",
  f64: "f64",
  v128: "v128",
};

export const CONTROL = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  branch: 0x0c,
  branchIf: 0x0d,
  return: 0x0f,
  call: 0x10,
  select: 0x1b,
  localGet: 0x20,
  localSet: 0x21,
  noResult: 0x40,
} as const;

export const CONSTANT = { i32: 0x41, i64: 0x42, f32: 0x43, f64: 0x44, v128: [0xfd, 0x0c] } as const;

export type Opcodes = Readonly<Partial<Record<ValueType, number | Code>>>;

function bySign(i32: number, u32: number, i64: number, u64: number): Opcodes {
  return { i32, u32, i64, u64 };
}

function byWidth(narrow: number, wide: number): Opcodes {
  return bySign(narrow, narrow, wide, wide);
}

export const OPERATIONS = {
  add: { ...byWidth(0x6a, 0x7c), f32: 0x92, f64: 0xa0 },
  sub: { ...byWidth(0x6b, 0x7d), f32: 0x93, f64: 0xa1 },
  mul: { ...byWidth(0x6c, 0x7e), f32: 0x94, f64: 0xa2 },
  div: { ...bySign(0x6d, 0x6e, 0x7f, 0x80), f32: 0x95, f64: 0xa3 },
  rem: bySign(0x6f, 0x70, 0x81, 0x82),
  and: { ...byWidth(0x71, 0x83), v128: [0xfd, 0x4e] },
  or: { ...byWidth(0x72, 0x84), v128: [0xfd, 0x50] },
  xor: { ...byWidth(0x73, 0x85), v128: [0xfd, 0x51] },
  shl: byWidth(0x74, 0x86),
  shr: bySign(0x75, 0x76, 0x87, 0x88),
  rotl: byWidth(0x77, 0x89),
  eq: { ...byWidth(0x46, 0x51), f32: 0x5b, f64: 0x61 },
  ne: { ...byWidth(0x47, 0x52), f32: 0x5c, f64: 0x62 },
  lt: { ...bySign(0x48, 0x49, 0x53, 0x54), f32: 0x5d, f64: 0x63 },
  gt: { ...bySign(0x4a, 0x4b, 0x55, 0x56), f32: 0x5e, f64: 0x64 },
  le: { ...bySign(0x4c, 0x4d, 0x57, 0x58), f32: 0x5f, f64: 0x65 },
  ge: { ...bySign(0x4e, 0x4f, 0x59, 0x5a), f32: 0x60, f64: 0x66 },
  isZero: byWidth(0x45, 0x50),
  anyBitSet: { v128: [0xfd, 0x53] },
  clz: byWidth(0x67, 0x79),
  ctz: byWidth(0x68, 0x7a),
  popcnt: byWidth(0x69, 0x7b),
  abs: { f32: 0x8b, f64: 0x99 },
  neg: { f32: 0x8c, f64: 0x9a },
  ceil: { f32: 0x8d, f64: 0x9b },
  floor: { f32: 0x8e, f64: 0x9c },
  trunc: { f32: 0x8f, f64: 0x9d },
  nearest: { f32: 0x90, f64: 0x9e },
  sqrt: { f32: 0x91, f64: 0x9f },
  reinterpret: { f32: 0xbc, f64: 0xbd, ...byWidth(0xbe, 0xbf) },
} as const satisfies Record<string, Opcodes>;

/** By target, then by source. Floats saturate on their way to integers. */
export const CONVERSIONS: Readonly<Record<ValueType, Opcodes>> = {
  i32: { i64: 0xa7, u64: 0xa7, f32: [0xfc, 0], f64: [0xfc, 2] },
  u32: { i64: 0xa7, u64: 0xa7, f32: [0xfc, 1], f64: [0xfc, 3] },
  i64: { i32: 0xac, u32: 0xad, f32: [0xfc, 4], f64: [0xfc, 6] },
  u64: { i32: 0xac, u32: 0xad, f32: [0xfc, 5], f64: [0xfc, 7] },
  f32: { ...bySign(0xb2, 0xb3, 0xb4, 0xb5), f64: 0xb6 },
  f64: { ...bySign(0xb7, 0xb8, 0xb9, 0xba), f32: 0xbb },
  v128: {},
};

/** For each type in memory: what it is in a register, and the instructions that load and store it. */
export const MEMORY: Readonly<Record<MemoryType, { type: ValueType; load: number | Code; store: number | Code }>> = {
  u8: { type: "u32", load: 0x2d, store: 0x3a },
  i8: { type: "i32", load: 0x2c, store: 0x3a },
  u16: { type: "u32", load: 0x2f, store: 0x3b },
  i16: { type: "i32", load: 0x2e, store: 0x3b },
  u32: { type: "u32", load: 0x28, store: 0x36 },
  i32: { type: "i32", load: 0x28, store: 0x36 },
  u64: { type: "u64", load: 0x29, store: 0x37 },
  i64: { type: "i64", load: 0x29, store: 0x37 },
  f32: { type: "f32", load: 0x2a, store: 0x38 },
  f64: { type: "f64", load: 0x2b, store: 0x39 },
  v128: { type: "v128", load: [0xfd, 0x00], store: [0xfd, 0x0b] },
};

/** A memory instruction's alignment hint. One byte is always valid, and costs nothing on the machines we run on. */
export const ANY_ALIGNMENT = 0;
