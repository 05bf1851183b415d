import type { Steps, Twinned } from "./runtime.js";

/** Called when a method has returned, or has thrown. */
type After = (result: never) => void;
/** Called when a method is entered. It may return an `After`. */
export type Listener<T> = (self: T, ...args: never[]) => unknown;

/** Lets observers see calls to rewritten methods, private ones too. No thread can run between a call and its report. */
export class Spies {
  /** Set while an observer runs. What it does is no part of the run. */
  isObserving = false;
  private readonly listeners = new Map<Twinned, Twinned[]>();

  watch<T extends object>({ prototype }: { readonly prototype: T }, method: string, listener: Listener<T>): void {
    // The name is a string so that it can be a private method's, and the listener states the parameters.
    const found = Reflect.get(prototype, method) as Twinned | undefined;
    if (typeof found !== "function") throw new Error(`${prototype.constructor.name} has no method ${method} to watch`);
    if (!this.listeners.has(found)) Reflect.set(prototype, method, this.wrap(found));
    this.listeners.get(Reflect.get(prototype, method) as Twinned)!.push(listener as Twinned);
  }

  clear(): void {
    for (const listeners of this.listeners.values()) listeners.length = 0;
  }

  observe<T>(look: () => T): T {
    const { isObserving } = this;
    this.isObserving = true;
    try {
      return look();
    } finally {
      this.isObserving = isObserving;
    }
  }

  private wrap(original: Twinned): Twinned {
    const listeners: Twinned[] = [];
    const enter = (self: unknown, args: unknown[]): unknown[] =>
      this.isObserving ? [] : this.observe(() => listeners.map((listener) => listener(self, ...args)));
    const leave = (afters: unknown[], result: unknown): void => {
      // Each listener states the type of its method's result.
      for (const after of afters)
        if (typeof after === "function") this.observe(() => (after as After)(result as never));
    };
    const spy: Twinned = function (...args) {
      const afters = enter(this, args);
      let result: unknown;
      try {
        result = original.apply(this, args);
        return result;
      } finally {
        leave(afters, result);
      }
    };
    const { steps } = original;
    spy.steps =
      steps &&
      function* (...args): Steps {
        const afters = enter(this, args);
        let result: unknown;
        try {
          result = yield* steps.apply(this, args);
          return result;
        } finally {
          leave(afters, result);
        }
      };
    this.listeners.set(spy, listeners);
    return spy;
  }
}
