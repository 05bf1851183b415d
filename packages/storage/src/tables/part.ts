/** Some rows that never change. Their storage is given back when the last user lets go. */
export abstract class Part {
  abstract readonly rows: number;
  /** Whoever made it, and then the table that has it and each statement that reads it. */
  private users = 1;

  retain(): void {
    this.users++;
  }

  release(): void {
    if (--this.users === 0) this.discard();
  }

  protected abstract discard(): void;
}

export function rowsIn(parts: readonly Part[]): number {
  return parts.reduce((sum, { rows }) => sum + rows, 0);
}
