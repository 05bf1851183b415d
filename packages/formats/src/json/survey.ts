// A place in the rows gets the first reading that all its values fit. Fitting is judged by the kernel that will convert
// them, so inference and reading cannot disagree.
import type { DataType } from "@millrace/chunk";
import { type Account, dataType, invariant, scalarReader } from "@millrace/chunk/internal";
import { TIMES } from "../csv/detect/types.js";
import { DAY_FIRST, MONTH_FIRST, PLAIN } from "../csv/layout.js";
import type { InputSettings } from "../input/settings.js";
import type { JsonColumn, Reading } from "./json-file.js";
import { ANY_KIND, ARRAY, BOOLEAN, NULL, NUMBER, OBJECT, STRING } from "./layout.js";
import type { Tape, Tokens } from "./tape.js";

/** Objects with more keys than this are dictionaries rather than records. */
export const MAX_KEYS = 2000;
/** What is nested deeper than this stays text. */
const MAX_INFERRED_DEPTH = 16;
/** Keys are looked up this many at a time, since each takes a list as long as the rows. */
const KEYS_PER_STEP = 64;

const scalar = (type: DataType, kinds: number): Reading => ({ type, kinds, spelling: PLAIN, children: [] });
const text = (kinds: number): Reading => scalar(dataType("String", true), kinds);

const SCALARS: readonly Reading[] = [
  ...(["Int64", "UInt64", "Float64"] as const).map((kind) => scalar(dataType(kind, true), NUMBER)),
  scalar(dataType("Bool", true), BOOLEAN),
  ...[PLAIN, DAY_FIRST, MONTH_FIRST].flatMap((spelling) =>
    TIMES.map((type) => ({ ...scalar(type, STRING), spelling })),
  ),
];

/** What has been seen at one place: the rows themselves, a key's values, or an array's elements. */
export class Survey {
  private kinds = NULL;
  private candidates: readonly Reading[];
  private readonly members = new Map<string, Survey>();
  private element: Survey | undefined;

  constructor(
    private readonly settings: InputSettings,
    private readonly depth = 0,
  ) {
    const order = settings.input_format_date_order;
    const ruledOut = order && (order === "DMY" ? MONTH_FIRST : DAY_FIRST);
    this.candidates = SCALARS.filter(({ spelling }) => spelling !== ruledOut);
  }

  get hasTooManyKeys(): boolean {
    return this.members.size > MAX_KEYS;
  }

  add(account: Account, tape: Tape, tokens: Tokens): void {
    const kinds = tape.kindsOf(tokens);
    if (kinds === NULL) return;
    this.kinds |= kinds;
    const fits = (reading: Reading): boolean => typeof tape.scalars(tokens, reading) !== "number";
    account.scoped(() => {
      this.candidates = this.candidates.filter((reading) => reading.kinds === this.kinds && fits(reading));
      if (this.depth > MAX_INFERRED_DEPTH) return;
      if (this.kinds === OBJECT) this.addObjects(account, tape, tokens);
      if (this.kinds === ARRAY) {
        this.element ??= new Survey(this.settings, this.depth + 1);
        this.element.add(account, tape, tape.elements(tokens, "values"));
      }
    });
  }

  /** Takes rows that are arrays. Unless keys were added before, the first row's values get `c1`, `c2` and so on. */
  addArrays(account: Account, tape: Tape, arrays: Tokens): void {
    const { count } = tape.elements(
      { ...arrays, count: this.members.size > 0 ? 0 : Math.min(1, arrays.count) },
      "values",
    );
    for (let position = 1; position <= count; position++) this.addKey(`c${position}`);
    this.addMembers(account, tape, arrays);
  }

  knowsKeysOf(tape: Tape, objects: Tokens): boolean {
    const { unknownKey, raggedArray } = tape.members(objects, [...this.members.keys()], []);
    return unknownKey === 0 && raggedArray === 0;
  }

  columns(): JsonColumn[] {
    return [...this.members].map(([name, member]) => ({ name, ...member.reading() }));
  }

  private addObjects(account: Account, tape: Tape, objects: Tokens): void {
    if (!this.hasTooManyKeys && !this.knowsKeysOf(tape, objects)) this.addKeys(account, tape, objects);
    this.addMembers(account, tape, objects);
  }

  private addMembers(account: Account, tape: Tape, objects: Tokens): void {
    if (this.hasTooManyKeys) return;
    const keys = [...this.members.keys()];
    const surveys = [...this.members.values()];
    for (let first = 0; first < keys.length; first += KEYS_PER_STEP) {
      account.scoped(() => {
        const wanted = keys.slice(first, first + KEYS_PER_STEP).map((_, i) => first + i);
        const { lists } = tape.members(objects, keys, wanted);
        for (const [i, values] of lists.entries()) surveys[first + i]!.add(account, tape, values);
      });
    }
  }

  private addKeys(account: Account, tape: Tape, objects: Tokens): void {
    const tokens = tape.elements(objects, "keys");
    const column = tape.scalars(tokens, text(STRING));
    invariant(typeof column !== "number", "Every key is a string");
    const read = scalarReader(account.heap, column);
    for (const bytes of new Set(Array.from({ length: tokens.count }, (_, row) => String(read(row))))) {
      this.addKey(Buffer.from(bytes, "latin1").toString());
    }
  }

  addKey(key: string): void {
    if (!this.members.has(key)) this.members.set(key, new Survey(this.settings, this.depth + 1));
  }

  private reading(): Reading {
    const { kinds } = this;
    if (kinds === ARRAY && this.element) {
      const element = this.element.reading();
      return { ...scalar({ kind: "Array", element: element.type, nullable: false }, kinds), children: [element] };
    }
    if (kinds === OBJECT && this.members.size > 0 && !this.hasTooManyKeys) {
      const children = this.columns();
      const names = children.map(({ name }) => name);
      const elements = children.map(({ type }) => type);
      return { ...scalar({ kind: "Tuple", names, elements, nullable: false }, kinds), children };
    }
    // Where only nulls were seen, String is a mere guess, which any other kind of value must refute.
    if (kinds === NULL) return text(STRING);
    const isAmbiguous = [DAY_FIRST, MONTH_FIRST].every((order) => this.candidates.some((it) => it.spelling === order));
    return (isAmbiguous ? undefined : this.candidates[0]) ?? text(ANY_KIND);
  }
}
