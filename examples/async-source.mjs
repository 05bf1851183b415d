// An async source: it fetches pages only as fast as they are wanted, and stops when the reader leaves.
import { Executor } from "@millrace/executor";
import { Pipe, source } from "@millrace/graph";

async function* pages({ signal }) {
  const { setTimeout } = await import("node:timers/promises");
  for (let page = 1; ; page++) {
    // A timer stands in for a request. The worker runs other processors meanwhile, and `signal` ends the wait.
    const items = await setTimeout(5, ["a", "b"], { signal });
    yield items.map((item) => ({ page, item }));
  }
}

const executor = new Executor();
const pipe = Pipe.from(source(pages, { header: { page: "UInt32", item: "String" } }));
for await (const batch of executor.stream(pipe)) {
  console.log(JSON.stringify(batch.rows()));
  if (batch.columns.page[0] === 2) break;
}
await executor.close();
