import { createHash } from "node:crypto";

/** Choices that follow from a name alone, so that any one query of a run can be made again without the others. */
export class Random {
  #state: number;
  #names = 0;

  constructor(seed: string) {
    this.#state = createHash("sha1").update(seed).digest().readUInt32LE() || 1;
  }

  /** From 0 to `bound - 1`, by xorshift. */
  below(bound: number): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * bound);
  }

  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!;
  }

  several<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]!);
  }

  /** A name that this has not given before. */
  name(prefix: string): string {
    return `${prefix}${++this.#names}`;
  }
}
