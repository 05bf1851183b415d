/** A running hash in two 32-bit halves, of which `key` keeps 53 bits. */
export class Hash {
  constructor(
    private high = 1,
    private low = 2,
  ) {}

  get key(): number {
    return (this.high >>> 11) * 2 ** 32 + (this.low >>> 0);
  }

  copy(): Hash {
    return new Hash(this.high, this.low);
  }

  add(word: number): void {
    const high = Math.imul(this.high ^ word, 0x9e3779b1);
    const low = Math.imul((this.low + word) | 0, 0x85ebca6b);
    this.high = (high ^ (high >>> 15)) + 1;
    this.low = (low ^ (low >>> 13)) + 1;
  }

  addNumber(value: number): void {
    this.add(value | 0);
    this.add((value / 2 ** 32) | 0);
  }

  addText(text: string): void {
    for (let i = 0; i < text.length; i++) this.add(text.charCodeAt(i));
    this.add(-1);
  }

  /** Adds everything that `root` refers to, except views of memory, functions, and properties named in `skipped`. */
  addObjects(root: object, skipped: ReadonlySet<string>): void {
    const numbers = new Map<object, number>();
    const visit = (value: unknown): void => {
      if (typeof value === "number") this.addNumber(value);
      else if (typeof value === "string") this.addText(value);
      else if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) this.add(value ? -2 : -3);
      else if (numbers.has(value)) this.add(-5 - numbers.get(value)!);
      else visitParts(value);
    };
    const visitParts = (value: object): void => {
      numbers.set(value, numbers.size);
      if (Array.isArray(value) || value instanceof Set || value instanceof Map) value.forEach(visitEntry);
      else for (const key in value) if (!skipped.has(key)) visit(Reflect.get(value, key));
      this.add(-4);
    };
    const visitEntry = (value: unknown, key: unknown): void => {
      visit(key);
      visit(value);
    };
    visit(root);
  }
}
