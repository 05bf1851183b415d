/** An atomic operation that a thread is about to perform. */
export interface AtomicStep {
  /** The method that it is written in, such as `Board.wake`. */
  readonly site: string;
  readonly operation: string;
  /** The word's index in the whole memory. */
  readonly word: number;
  readonly first: number;
  readonly second: number;
}

export type Steps<T = unknown> = Generator<AtomicStep, T, unknown>;

/** A rewritten function. One that cannot reach an atomic operation has no `steps`. */
export interface Twinned {
  (this: unknown, ...args: unknown[]): unknown;
  steps?: (this: unknown, ...args: unknown[]) => Steps;
}

/** What rewritten code runs on. */
export interface Hardware {
  performUnswitched(step: AtomicStep): unknown;
  /** Set while plain reads and writes of memory are of interest. */
  readonly onPlainAccess: ((view: ArrayBufferView, index: number, isWrite: boolean) => void) | undefined;
}

const TWIN_SUFFIX = "$steps";

/** The `$` of rewritten code. */
export class Runtime {
  hardware: Hardware | undefined;

  atomic(site: string, operation: string, view: Int32Array, index: number, first = 0, second = 0): AtomicStep {
    return { site, operation, word: (view.byteOffset >>> 2) + index, first, second };
  }

  performUnswitched(step: AtomicStep): unknown {
    return this.hardware!.performUnswitched(step);
  }

  reading(holder: unknown, index: number): number {
    if (this.hardware?.onPlainAccess && ArrayBuffer.isView(holder)) this.hardware.onPlainAccess(holder, index, false);
    return index;
  }

  writing(holder: unknown, index: number): number {
    if (this.hardware?.onPlainAccess && ArrayBuffer.isView(holder)) this.hardware.onPlainAccess(holder, index, true);
    return index;
  }

  assign(holder: unknown[], index: number, value: unknown): unknown {
    holder[this.writing(holder, index)] = value;
    return value;
  }

  withTwin(original: Twinned, steps: Twinned["steps"]): Twinned {
    original.steps = steps;
    return original;
  }

  /** Makes the twin of each of a class's methods that method's `steps`. */
  pairTwins(type: { readonly prototype: object }): void {
    for (const holder of [type, type.prototype]) {
      for (const twin of Object.getOwnPropertyNames(holder).filter((name) => name.endsWith(TWIN_SUFFIX))) {
        const method = Object.getOwnPropertyDescriptor(holder, twin.slice(0, -TWIN_SUFFIX.length))?.value;
        if (method) method.steps = Reflect.get(holder, twin);
      }
    }
  }

  /** Reads the properties for a destructuring. */
  *pick(holder: Record<string, Twinned["steps"]>, names: readonly string[]): Steps<object> {
    const picked: Record<string, unknown> = {};
    for (const name of names) {
      const getter = holder[name + TWIN_SUFFIX];
      picked[name] = getter ? yield* getter.call(holder) : holder[name];
    }
    return picked;
  }

  /** Runs the callback's twin as far as the method would call it, and then the method itself on those answers. */
  *arrayMethod(items: readonly unknown[], method: string, callback: Required<Twinned>): Steps {
    const answers: unknown[] = [];
    for (let i = 0; i < items.length; i++) {
      const answer = yield* callback.steps(items[i], i, items);
      answers.push(answer);
      if (answer ? method === "some" || method === "find" : method === "every") break;
    }
    return Reflect.get(items, method).call(items, (_: unknown, i: number) => answers[i]);
  }
}
