// Finds the leftmost match, and among those the one that the pattern prefers, in time linear in the text.
//
// The automaton reads forwards and leaves a trail of its steps, which is then followed back to find the groups. When
// the trail or the cache of states is full, every live thread's slots are worked out from it, and it starts afresh.
import {
  PROGRAM_CLASS_COUNT, PROGRAM_CLASSES, PROGRAM_LITERAL, PROGRAM_LITERAL_LEADS, PROGRAM_LITERAL_LENGTH,
  PROGRAM_THREADS,
} from "../../src/regexp/layout";
import { spend } from "../lib/effort";
import { findBytes, NOT_FOUND } from "../lib/search";
import {
  addStep, firstState, HAS_MATCHED, IS_LAST, IS_UNKNOWN, isCacheFull, keepOnly, NO_BYTE, NO_THREAD, ORIGIN_BYTES,
  ORIGIN_SAVES, ORIGIN_THREAD, prepareStates, SAVE_EARLIER, SAVE_SLOT, statesBytes, STEP_BYTES, STEP_FLAGS,
  STEP_ORIGINS, STEP_TARGET, threadCountOf,
} from "./states";

const TRAIL_STEPS: u32 = 4096;
/** A group's two slots hold addresses in the text, or 0 if it took no part. */
const GROUP_BYTES: u32 = 8;

let program: usize = 0;
let slotsBytes: u32 = 0;
let trail: usize = 0;
let matchSlots: usize = 0;
/** Each thread's slots at the start of the trail, and room for their next version. */
let threadSlots: usize = 0;
let spareSlots: usize = 0;

/** The room that `useProgram` needs. */
export function workspaceBytes(compiled: usize, groups: u32): f64 {
  const allSlotsBytes = <f64>(GROUP_BYTES * groups) * (2 * load<u32>(compiled, PROGRAM_THREADS) + 1);
  return <f64>(4 * TRAIL_STEPS + statesBytes(compiled)) + allSlotsBytes;
}

/** Makes later searches use this program, and find its first `groups`, of which the whole match is one. */
export function useProgram(compiled: usize, groups: u32, workspace: usize): void {
  program = compiled;
  slotsBytes = GROUP_BYTES * groups;
  const threadSlotsBytes = slotsBytes * load<u32>(program, PROGRAM_THREADS);
  trail = workspace;
  matchSlots = trail + 4 * TRAIL_STEPS;
  threadSlots = matchSlots + slotsBytes;
  spareSlots = threadSlots + threadSlotsBytes;
  prepareStates(program, 2 * groups, spareSlots + threadSlotsBytes);
}

@inline
export function groupCount(): u32 {
  return slotsBytes / GROUP_BYTES;
}

@inline
export function groupStart(group: u32): usize {
  return load<usize>(matchSlots + GROUP_BYTES * group);
}

@inline
export function groupEnd(group: u32): usize {
  return load<usize>(matchSlots + GROUP_BYTES * group, 4);
}

export function hasMatch(text: usize, end: usize): bool {
  return run(text, end, text, false);
}

/** Finds the groups of the first match that starts at `from` or later. */
export function findMatch(text: usize, end: usize, from: usize): bool {
  return run(text, end, from, true);
}

@inline
function run(text: usize, end: usize, from: usize, findsGroups: bool): bool {
  let at = earliestStart(from, end);
  if (at > end) return false;
  const classes = program + PROGRAM_CLASSES;
  const endClass = load<u32>(program, PROGRAM_CLASS_COUNT);
  const steps = trail;
  let state = firstState(at == text ? NO_BYTE : <u32>load<u8>(at - 1));
  let isFound = false;

  while (true) {
    const trailStart = at;
    let matchEnd: usize = 0;
    let target: u32 = 0;
    for (const trailEnd = at + TRAIL_STEPS; at != trailEnd; at++) {
      const step = state + STEP_BYTES * select<u32>(load<u8>(classes + load<u8>(at)), endClass, at < end);
      if (findsGroups) store<usize>(steps + 4 * (at - trailStart), step);
      target = load<u32>(step, STEP_TARGET);
      if ((target & STEP_FLAGS) == 0) {
        state = target;
        continue;
      }
      if (target == IS_UNKNOWN) {
        if (isCacheFull()) break;
        target = addStep(state, step, at < end ? <u32>load<u8>(at) : NO_BYTE);
      }
      if (target & HAS_MATCHED) matchEnd = at;
      if (target & (findsGroups ? IS_LAST : IS_LAST | HAS_MATCHED)) break;
      state = target & ~STEP_FLAGS;
    }
    spend(<u32>(at - trailStart));

    if (matchEnd != 0) {
      if (!findsGroups) return true;
      retrace(matchSlots, 0, trailStart, matchEnd);
      store<usize>(matchSlots, matchEnd, 4);
      isFound = true;
    }
    if (target & IS_LAST) return isFound;
    if (findsGroups && at != trailStart) settleThreads(threadCountOf(state), trailStart, at - 1);
    if (isCacheFull()) state = keepOnly(state);
  }
}

/** Where a match may first start, going by the program's literal. It is beyond `end` if there can be none. */
@inline
function earliestStart(from: usize, end: usize): usize {
  const length = load<u32>(program, PROGRAM_LITERAL_LENGTH);
  if (length == 0 || from > end) return from;
  const offset = findBytes(from, <u32>(end - from), program + load<u32>(program, PROGRAM_LITERAL), length, 0);
  if (offset == NOT_FOUND) return end + 1;
  return load<bool>(program, PROGRAM_LITERAL_LEADS) ? from + offset : from;
}

/** Fills `slots` for one of the origins of the step at `last`. Going backwards, a slot's first save is its latest. */
function retrace(slots: usize, originIndex: u32, trailStart: usize, last: usize): void {
  for (let offset: u32 = 0; offset < slotsBytes; offset += GROUP_BYTES) store<u64>(slots + offset, 0);
  for (let at = last; ; at--) {
    const step = load<usize>(trail + 4 * (at - trailStart));
    const origin = load<usize>(step, STEP_ORIGINS) + ORIGIN_BYTES * originIndex;
    for (let save = load<usize>(origin, ORIGIN_SAVES); save != 0; save = load<usize>(save, SAVE_EARLIER)) {
      fillIfEmpty(slots + 4 * load<u32>(save, SAVE_SLOT), at);
    }
    const thread = load<u32>(origin, ORIGIN_THREAD);
    if (thread == NO_THREAD) {
      store<usize>(slots, at);
      return;
    }
    if (at == trailStart) {
      const earlier = threadSlots + slotsBytes * thread;
      for (let offset: u32 = 0; offset < slotsBytes; offset += 4) fillIfEmpty(slots + offset, load<usize>(earlier + offset));
      return;
    }
    originIndex = thread + 1;
  }
}

function settleThreads(threads: u32, trailStart: usize, last: usize): void {
  const settled = spareSlots;
  for (let thread: u32 = 0; thread < threads; thread++) {
    retrace(settled + slotsBytes * thread, thread + 1, trailStart, last);
    spend(<u32>(last - trailStart));
  }
  spareSlots = threadSlots;
  threadSlots = settled;
}

@inline
function fillIfEmpty(slot: usize, position: usize): void {
  if (load<usize>(slot) == 0) store<usize>(slot, position);
}
