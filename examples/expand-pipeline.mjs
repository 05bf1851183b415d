// A processor that grows its pipeline as it runs: it adds a source for each word that it reads.
import { Executor, readFrom } from "@millrace/executor";
import { processor } from "@millrace/graph";

const words = readFrom([{ word: "mill" }, { word: "race" }], { header: { word: "String" } });
const spell = processor(
  { module: new URL("processors/spell.mjs", import.meta.url), export: "Spell" },
  { inputs: [words.header], outputs: [{ letter: "String" }] },
);

const executor = new Executor();
const run = executor.stream(words.throughAll(spell));
for await (const { columns } of run) console.log(columns.letter.join(" "));
console.log(`${run.profile.processors.filter(({ parent }) => parent !== undefined).length} processors were added`);
await executor.close();
