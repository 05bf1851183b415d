// An aggregate over all frames in one pass, with a constant number of updates and merges for each row.
//
// The frame is a queue made of two stacks. Its back is one state, to which rows are added. Its front has a state for
// each of its rows, of that row and those after it in the front, so the first row can leave at no cost. When the front
// is used up, the whole frame becomes the front. Nothing is ever subtracted, so any function will do.
import { type Account, invariant } from "@millrace/chunk/internal";
import { literal, type RowRanges, type Term } from "@millrace/kernels";
import type { AggregateCall } from "../../aggregate/aggregate-call.js";
import { anyOf, isTrue, registerOf } from "../../compiler/cell.js";
import { RowLoop } from "../../compiler/row-loop.js";
import { EntryLayout, readField } from "../../grouping/entry-layout.js";
import { fieldInMemory } from "../../grouping/loops.js";
import { columnsOf, POSITION, readRange, type WindowEvaluator } from "../definition.js";
import { compileRepeats } from "./repeats.js";

/** A frame up to this long is added up afresh, which is as quick, and rounds floats as adding them in order does. */
const SHORT_FRAME = 8;

// The loop's inputs are the frames, the operands, and for DISTINCT the repeats.
const OPERANDS = 2;

export function compileSliding(account: Account, call: AggregateCall, dropsRows: boolean): WindowEvaluator {
  const layout = new EntryLayout([], [call]);
  const loop = emitSliding(account, layout, dropsRows);
  const findRepeats = call.isDistinct ? compileRepeats(account, call) : undefined;
  return ({ rows, args, frames }) => {
    const ranges = frames();
    const front = dropsRows ? account.temporary(longestOf(account, ranges, rows) * layout.bytes) : 0;
    const repeats = findRepeats ? [findRepeats({ rows, columns: args })] : [];
    return loop.run({ rows, inputs: [...columnsOf(ranges), ...args, ...repeats], numbers: [front] }).outputs[0]!;
  };
}

function longestOf({ heap: { u32 } }: Account, { starts, ends }: RowRanges, rows: number): number {
  let longest = 0;
  for (let row = 0; row < rows; row++) {
    longest = Math.max(longest, u32[(ends.values >>> 2) + row]! - u32[(starts.values >>> 2) + row]!);
  }
  return longest;
}

function emitSliding(account: Account, layout: EntryLayout, dropsRows: boolean): RowLoop {
  const loop = new RowLoop(account);
  const { routine } = loop;
  const states = new States(loop, layout);
  const [back, whole] = [loop.scratch(layout.bytes), loop.scratch(layout.bytes)];
  // The front is the rows before `split`, and the back those from there up to `end`.
  const [start, split, end] = [routine.variable("u32"), routine.variable("u32"), routine.variable("u32")];
  const frontOf = (row: Term): Term => routine.let(loop.argument(0).add(split.sub(row).sub(1).mul(layout.bytes)));
  const { type } = layout.states[0]!.call;
  const result = { type, value: routine.variable(registerOf(type)), isNull: routine.variable("u32") };

  const makeFront = (frameEnd: Term): void => {
    routine.set(split, frameEnd);
    const row = routine.let(frameEnd);
    routine.while(row.gt(start), () => {
      routine.set(row, row.sub(1));
      const state = frontOf(row);
      states.clear(state);
      states.add(state, row, start);
      routine.if(row.add(1).lt(split), () => states.merge(state, routine.let(state.sub(layout.bytes))));
    });
  };
  const moveTo = (frameStart: Term, frameEnd: Term): void => {
    routine.set(start, frameStart);
    routine.if(start.gt(split), () => {
      states.clear(back);
      routine.set(split, start);
      // Unless the new frame shares rows with the last, there is no sign that any will have to leave it one by one.
      if (dropsRows) routine.if(start.lt(end).and(frameEnd.sub(start).gt(SHORT_FRAME)), () => makeFront(frameEnd));
      routine.set(end, split);
    });
    routine.while(end.lt(frameEnd), () => {
      states.add(back, end, start);
      routine.set(end, end.add(1));
    });
    const state = routine.let(back);
    if (dropsRows) {
      routine.if(start.lt(split), () => {
        states.copy(whole, frontOf(start));
        states.merge(whole, back);
        routine.set(state, whole);
      });
    }
    const { value, isNull } = states.finish(state);
    routine.set(result.value, value);
    routine.set(result.isNull, isNull);
  };

  states.clear(back);
  routine.forRange(loop.rows, (row) => {
    const frame = readRange(loop, 0, row);
    routine.if(frame.start.ne(start).or(frame.end.ne(end)).or(row.isZero()), () => moveTo(frame.start, frame.end));
    loop.write(result, row);
  });
  return loop;
}

/** Emits what can be done with the states of one aggregate, by their addresses. */
class States {
  constructor(
    private readonly loop: RowLoop,
    private readonly layout: EntryLayout,
  ) {}

  clear(state: Term): void {
    for (let offset = 0; offset < this.layout.bytes; offset += 8) this.loop.routine.store("u64", state, 0, offset);
  }

  copy(state: Term, source: Term): void {
    for (let offset = 0; offset < this.layout.bytes; offset += 8)
      this.loop.routine.store("u64", state, source.load("u64", offset), offset);
  }

  add(state: Term, row: Term, frameStart: Term): void {
    const { loop } = this;
    const { call, overload, fields, hasRows } = this.layout.states[0]!;
    let input = OPERANDS;
    const args = call.args.map(({ type }) => loop.read(input++, type, row));
    const fails = call.condition && isTrue(loop.read(input++, call.condition.type, row)).isZero();
    const isRepeat = call.isDistinct ? loop.read(input, POSITION, row).value.gt(frameStart) : undefined;
    const isSkipped = anyOf([...args.map(({ isNull }) => isNull), fails, isRepeat]) ?? literal("u32", 0);
    loop.routine.if(isSkipped.isZero(), () => {
      overload.update(
        loop.routine,
        fields.map((field) => fieldInMemory(loop, field, state)),
        args,
        loop.arena,
      );
      if (hasRows) fieldInMemory(loop, hasRows, state).set(1);
    });
  }

  /** `later` is of rows that come after those of `state`. */
  merge(state: Term, later: Term): void {
    const { loop } = this;
    const { overload, fields, hasRows } = this.layout.states[0]!;
    overload.merge(
      loop.routine,
      fields.map((field) => fieldInMemory(loop, field, state)),
      fields.map((field) => readField(field, later)),
      loop.arena,
    );
    if (hasRows) fieldInMemory(loop, hasRows, state).set(readField(hasRows, state).or(readField(hasRows, later)));
  }

  finish(state: Term): { value: Term; isNull: Term } {
    const { overload, fields, hasRows } = this.layout.states[0]!;
    invariant("finish" in overload, "A result that is made from columns cannot slide");
    const value = overload.finish(
      this.loop.routine,
      fields.map((field) => readField(field, state)),
    );
    return {
      value: value.to(registerOf(overload.type)),
      isNull: hasRows ? readField(hasRows, state).isZero() : literal("u32", 0),
    };
  }
}
