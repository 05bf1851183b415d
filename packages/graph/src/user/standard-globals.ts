// A fixed list, so that a function is accepted or refused alike in every program and on every version of Node.
// `eval` is left out: a direct call can reach any name, unseen.

const ECMASCRIPT = `
  globalThis Infinity NaN undefined isFinite isNaN parseFloat parseInt
  decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape
  Object Function Boolean Symbol Number BigInt Math Date String RegExp JSON Intl Promise Proxy Reflect
  Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError
  Array Int8Array Int16Array Int32Array BigInt64Array Float32Array Float64Array
  Uint8Array Uint8ClampedArray Uint16Array Uint32Array BigUint64Array
  ArrayBuffer SharedArrayBuffer DataView Atomics Map Set WeakMap WeakSet WeakRef FinalizationRegistry`;

const NODE_WORKER = `
  global process console Buffer performance crypto WebAssembly structuredClone atob btoa
  setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate queueMicrotask
  AbortController AbortSignal DOMException Event EventTarget CustomEvent
  BroadcastChannel MessageChannel MessageEvent MessagePort
  URL URLSearchParams TextDecoder TextEncoder Blob File fetch FormData Headers Request Response
  ReadableStream WritableStream TransformStream ByteLengthQueuingStrategy CountQueuingStrategy
  TextDecoderStream TextEncoderStream CompressionStream DecompressionStream`;

/** The names that mean the same on every thread. */
export const STANDARD_GLOBALS: ReadonlySet<string> = new Set(`${ECMASCRIPT} ${NODE_WORKER}`.trim().split(/\s+/));
