import { Pipe, Processor, source } from "@millrace/graph";

const letters = ({ options: word }) => ({ letter: [...word] });

/** Input 0 brings words. Each word gets a source of its own, on a new input, which is read to its end. */
export class Spell extends Processor {
  words = [];

  prepare() {
    const [output] = this.outputs;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) return "PortFull";

    const isSpelling = this.inputs.length > 1 && !this.inputs.at(-1).isFinished();
    if (!isSpelling && this.words.length > 0) return "ExpandPipeline";
    const input = this.inputs.at(isSpelling ? -1 : 0);
    if (input.isFinished()) return this.finish();
    input.setNeeded();
    if (!input.hasData()) return "NeedData";

    const batch = input.pullBatch();
    if (isSpelling) output.pushBatch(batch);
    else this.words = batch.columns.word;
    return this.prepare();
  }

  expandPipeline(expansion) {
    const { header } = this.outputs[0];
    const { main } = Pipe.from(source(letters, { header, options: this.words.shift() })).addTo(expansion);
    expansion.connect(main[0], expansion.newInput(header));
  }
}
