import type { Header } from "@millrace/chunk";
import { Chunk, childTypes, Failure, type Payload } from "@millrace/chunk/internal";
import { joinElements } from "@millrace/functions/internal";
import { type Pipe, Processor, type Status } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";

export interface ArrayJoin {
  /** The positions of Arrays or Maps, which must have equal sizes in each row. */
  readonly lists: readonly number[];
  /** The input's columns that the output has, before an element of each list. */
  readonly kept: readonly number[];
  /** Whether empty lists give a row, with default elements. */
  readonly isLeft: boolean;
}

/** Gives a row for each element of a row's lists. One chunk may give many, which keep its place in the order. */
export class ArrayJoinTransform extends Processor<ArrayJoin & { readonly maxBlockRows: number }> {
  static readonly kind = "ArrayJoinTransform";
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload<Payload>(this.output.header);
  /** Where in the pulled chunk the next result starts. */
  private readonly nextRow = this.state.number();
  private readonly nextElement = this.state.number();
  /** How many results have been cut from the range that is being read. */
  private readonly resultsOfRange = this.state.number();

  prepare(): Status {
    const { input, output, result } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!result.isEmpty) return this.pushOn(result.take());
    if (!this.pulled.isEmpty) return "Ready";
    if (input.isFinished()) return this.finish();
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    const payload = input.pullData(true);
    if (payload.isFailure) return this.pushOn(payload);
    this.pulled.put(payload);
    return "Ready";
  }

  /** An error takes the place of a result, so it fails the query only if somebody wants those rows. */
  override work(): void {
    const chunk = this.pulled.peek();
    try {
      this.joinNext(chunk);
    } catch (error) {
      this.result.put(Failure.of(this.account, error, this.context.name, chunk.sequence));
    }
  }

  private pushOn(payload: Payload): Status {
    const { isFailure } = payload;
    this.output.push(payload);
    return isFailure ? this.finish() : "PortFull";
  }

  private joinNext(chunk: Chunk): void {
    const { account, nextRow, nextElement, resultsOfRange } = this;
    const { lists, kept, isLeft, maxBlockRows } = this.options;
    const { rows, columns } = chunk;
    const { next, ...joined } = joinElements(
      account,
      { rows, columns: kept.map((position) => columns[position]!) },
      lists.map((position) => columns[position]!),
      { from: { row: nextRow.value, element: nextElement.value }, most: maxBlockRows, keepsEmpty: isLeft },
    );
    const isDone = next.row === rows;
    const sequence = chunk.sequence && {
      ...chunk.sequence,
      index: resultsOfRange.value,
      last: isDone && chunk.sequence.last,
    };
    resultsOfRange.value = sequence?.last ? 0 : resultsOfRange.value + 1;
    if (joined.rows > 0 || sequence) this.result.put(Chunk.create(account, this.output.header, joined, sequence));
    [nextRow.value, nextElement.value] = isDone ? [0, 0] : [next.row, next.element];
    if (isDone) this.pulled.clear();
  }
}

export function arrayJoinHeader(input: Header, { lists, kept }: ArrayJoin): Header {
  const elements = lists.map((position) => ({
    name: input[position]!.name,
    type: childTypes(input[position]!.type)[0]!,
  }));
  return [...kept.map((position) => input[position]!), ...elements];
}

export function addArrayJoin(pipe: Pipe, { lists, kept, isLeft }: ArrayJoin, maxBlockRows: number): Pipe {
  const options = { lists, kept, isLeft, maxBlockRows };
  return pipe.through(({ header }) =>
    describe(ArrayJoinTransform, { inputs: [header], outputs: [arrayJoinHeader(header, options)], options }),
  );
}
