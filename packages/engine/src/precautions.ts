import { MillraceError } from "@millrace/chunk";
import { isWrongGuess } from "@millrace/formats/internal";
import type { SetPolicy } from "@millrace/planner/internal";

/** A statement is first planned on guesses. These are the slower, surer ways that its failures have called for. */
export class Precautions implements SetPolicy {
  /** Types come from all of a file, and not from samples. */
  inspectsWholeFile = false;
  prefersJoins = false;
  private hasAvoidableSet = false;
  private isRepeatable = true;

  onAvoidableSet(): void {
    this.hasAvoidableSet = true;
  }

  /** For a statement whose second run could lose or double rows. Lack of memory then fails it for good. */
  forbidRepeat(): void {
    this.isRepeatable = false;
  }

  /** Takes the precaution that may avoid the error. Returns false if there is none, or it was taken already. */
  addFor(error: unknown): boolean {
    const isOutOfMemory = error instanceof MillraceError && error.code === "MEMORY_LIMIT_EXCEEDED";
    if (isWrongGuess(error) && !this.inspectsWholeFile) this.inspectsWholeFile = true;
    else if (isOutOfMemory && this.hasAvoidableSet && this.isRepeatable && !this.prefersJoins) this.prefersJoins = true;
    else return false;
    return true;
  }
}
