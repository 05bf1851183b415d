import { MillraceError } from "@millrace/chunk";
import { fromByteString } from "@millrace/chunk/internal";
import { loadRe2 } from "@millrace/functions/re2";
import type { Matcher, RE2JS } from "re2js";
import { isAscii, isValidUtf8, toBuffer } from "./byte-strings.js";

export interface Match {
  readonly start: number;
  readonly end: number;
  /** Group 0 is the whole match, and a group that took no part is empty. Valid until the next match. */
  group(index: number): string;
}

/** An RE2 expression over byte strings, which runs in linear time. As in ClickHouse, `.` matches a line feed. */
export class Regexp {
  private readonly compiled: RE2JS;
  /** A pattern that is not UTF-8 matches bytes. */
  private readonly isUnicode: boolean;

  constructor(
    readonly pattern: string,
    errorCode: string,
  ) {
    const re2 = loadRe2();
    this.isUnicode = isValidUtf8(pattern);
    const text = this.isUnicode ? fromByteString(pattern) : pattern;
    try {
      this.compiled = re2.RE2JS.compile(text, re2.RE2JS.DOTALL);
    } catch (cause) {
      if (!(cause instanceof re2.RE2JSException)) throw cause;
      const problem = cause instanceof re2.RE2JSSyntaxException ? cause.getDescription() : cause.message;
      throw new MillraceError(errorCode, `Invalid regular expression ${JSON.stringify(text)}: ${problem}`, { cause });
    }
  }

  get groupCount(): number {
    return this.compiled.groupCount();
  }

  test(bytes: string): boolean {
    return this.compiled.test(this.inputOf(bytes));
  }

  *matches(bytes: string): Generator<Match, void> {
    const matcher: Matcher = this.compiled.matcher(this.inputOf(bytes));
    const group = (index: number): string => bytes.slice(matcher.start(index), matcher.end(index));
    while (matcher.find()) yield { start: matcher.start(), end: matcher.end(), group };
  }

  /** Either way, offsets count bytes. */
  private inputOf(bytes: string): string | Uint8Array {
    return this.isUnicode && !isAscii(bytes) ? toBuffer(bytes) : bytes;
  }
}
