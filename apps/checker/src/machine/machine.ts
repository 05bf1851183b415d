import { LOCK as HEAP_LOCK } from "../../../../packages/chunk/src/heap/allocator.js";
import { Hash } from "./hash.js";
import type { AtomicStep, Hardware, Steps, Twinned } from "./runtime.js";
import type { Spies } from "./spies.js";

/** Something that a thread's event loop calls, a turn at a time. Turns of one thread never overlap. */
export interface Actor {
  readonly name: string;
  readonly thread: number;
  /** Returns whether there is another turn to come. */
  readonly turn: () => boolean;
  readonly isReady?: () => boolean;
  /** It does not start before this step of the run, unless nothing else can go on. */
  readonly delay?: () => number;
}

/** The words that a step read, and (as their complements) those that it wrote. */
export type Footprint = Set<number>;

export type AtomicListener = (step: AtomicStep, before: number, after: number) => void;

class Thread {
  /** The turn in progress, and the operation that it has stopped before. */
  running: { readonly actor: Actor; readonly steps: Steps; next: AtomicStep } | undefined;
  /** The word that its `Atomics.waitAsync` waits on. */
  parkedOn: number | undefined;
  /** Stands for its stack and objects, which follow from their state at a checkpoint and all that it has read since. */
  history = new Hash();
  /** Its history as it entered each of the calls in progress that will leave no trace but their result. */
  entries: readonly Hash[] = [];
}

const PARKED = { async: true, value: new Promise(() => {}) };
const NOT_PARKED = { async: false, value: "not-equal" };

/** Plays several threads over one memory, one atomic step at a time. Whoever calls `advance` is the scheduler. */
export class Machine implements Hardware {
  readonly threads: readonly Thread[];
  actors: readonly Actor[] = [];
  stepCount = 0;
  /** The thread that is running. */
  current = 0;
  /** Of the step in progress, if it is being recorded. */
  footprint: Footprint | undefined;
  onPlainAccess: Hardware["onPlainAccess"];
  readonly atomicListeners: AtomicListener[] = [];
  /** How many operations ran where no switch was possible, by site. */
  readonly unswitched = new Map<string, number>();

  constructor(
    readonly words: Int32Array,
    threadCount: number,
    private readonly spies: Spies,
  ) {
    this.threads = Array.from({ length: threadCount }, () => new Thread());
  }

  get isBetweenTurns(): boolean {
    return this.threads.every(({ running }) => !running);
  }

  spawn(actor: Actor): void {
    this.actors = [...this.actors, actor];
  }

  /** Ends all that a thread would have done after this turn. */
  kill(thread: number): void {
    this.actors = this.actors.filter((actor) => actor.thread !== thread);
    this.threads[thread]!.parkedOn = undefined;
  }

  isParked(thread: number): boolean {
    return this.threads[thread]!.parkedOn !== undefined;
  }

  /** The actors that can take a step. A thread that wants a held lock waits, in place of spinning. */
  choices(): Actor[] {
    const due: Actor[] = [];
    let earliest: Actor | undefined;
    for (const actor of this.actors) {
      const { running } = this.threads[actor.thread]!;
      if (running) {
        if (running.actor === actor && !this.isBlocked(running.next)) due.push(actor);
      } else if (actor.isReady?.() ?? true) {
        if (!actor.delay || actor.delay() <= this.stepCount) due.push(actor);
        else if (!earliest || actor.delay() < earliest.delay!()) earliest = actor;
      }
    }
    return due.length === 0 && earliest ? [earliest] : due;
  }

  /** Performs the actor's next atomic operation, and runs on until just before the one after it. */
  advance(actor: Actor): void {
    const thread = this.threads[actor.thread]!;
    this.current = actor.thread;
    this.stepCount++;
    if (!thread.running) this.begin(thread, actor);
    if (!thread.running || this.isBlocked(thread.running.next)) return;
    // Nothing under the heap's lock is atomic, so no other thread could tell a switch there from one just after.
    do this.resume(thread, actor, thread.running.steps, this.perform(thread.running.next));
    while (this.words[HEAP_LOCK] !== 0);
  }

  /** Like `advance`, but also keeps the thread's history, and returns the step's footprint. */
  record(actor: Actor): Footprint {
    const footprint: Footprint = new Set();
    const thread = this.threads[actor.thread]!;
    thread.history.addText(actor.name);
    this.footprint = footprint;
    this.onPlainAccess = (view, index, isWrite) => this.notePlainAccess(view, index, isWrite);
    this.advance(actor);
    this.footprint = undefined;
    this.onPlainAccess = undefined;
    return footprint;
  }

  performUnswitched(step: AtomicStep): unknown {
    if (this.spies.isObserving) return this.words[step.word];
    if (this.isBlocked(step)) throw new Error("A constructor wants a lock that another thread holds");
    this.unswitched.set(step.site, (this.unswitched.get(step.site) ?? 0) + 1);
    return this.perform(step);
  }

  private begin(thread: Thread, actor: Actor): void {
    // Every actor is made by rewritten code.
    const { steps } = actor.turn as Twinned;
    if (steps) this.resume(thread, actor, steps.call(undefined), undefined);
    else this.endTurn(thread, actor, actor.turn());
  }

  private resume(thread: Thread, actor: Actor, steps: Steps, answer: unknown): void {
    const { done, value } = steps.next(answer);
    if (done) this.endTurn(thread, actor, value);
    else if (thread.running) thread.running.next = value;
    else thread.running = { actor, steps, next: value };
  }

  private endTurn(thread: Thread, actor: Actor, hasMore: unknown): void {
    thread.running = undefined;
    if (!hasMore) this.actors = this.actors.filter((other) => other !== actor);
  }

  private isBlocked({ site, word }: AtomicStep): boolean {
    return site === "Mutex.lock" && this.words[word] !== 0;
  }

  private perform(step: AtomicStep): unknown {
    const before = this.words[step.word]!;
    const result = this.apply(step, before);
    const after = this.words[step.word]!;
    if (this.footprint) {
      this.footprint.add(before !== after || step.operation === "notify" ? ~step.word : step.word);
      this.threads[this.current]!.history.add(step.operation === "store" ? 0 : before);
    }
    this.spies.observe(() => {
      for (const listener of this.atomicListeners) listener(step, before, after);
    });
    return result;
  }

  private apply({ operation, word, first, second }: AtomicStep, before: number): unknown {
    switch (operation) {
      case "load":
        return before;
      case "waitAsync":
        if (before !== first) return NOT_PARKED;
        this.threads[this.current]!.parkedOn = word;
        return PARKED;
      case "notify": {
        const woken = this.threads.filter(({ parkedOn }) => parkedOn === word);
        for (const thread of woken) thread.parkedOn = undefined;
        return woken.length;
      }
      default:
        return Reflect.get(Atomics, operation)(this.words, word, first, second);
    }
  }

  private notePlainAccess(view: ArrayBufferView, index: number, isWrite: boolean): void {
    if (this.spies.isObserving || view.buffer !== this.words.buffer) return;
    const width: number = Reflect.get(view, "BYTES_PER_ELEMENT");
    const start = view.byteOffset + index * width;
    for (let word = start >>> 2; word << 2 < start + width; word++) {
      this.footprint!.add(isWrite ? ~word : word);
      this.threads[this.current]!.history.add(this.words[word]!);
    }
  }
}
