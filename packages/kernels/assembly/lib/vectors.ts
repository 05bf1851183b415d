/**
 * Sixteen copies of a byte, to be made before a loop. V8 builds a constant vector anew at each use, in three
 * instructions, but keeps one that depends on a load in a register. Address 0 always holds zeros.
 */
@inline
export function heldBytes(byte: u32): v128 {
  return held(i8x16.splat(<i8>byte));
}

/** The same for any constant. */
@inline
export function held(constant: v128): v128 {
  return v128.or(constant, v128.load(0));
}
