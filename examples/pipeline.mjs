// A pipeline without SQL: count the primes below a million, on all cores.
import { Executor } from "@millrace/executor";
import { Pipe, source, transform } from "@millrace/graph";

// These run on worker threads, so they use nothing from around them. What they need comes in `options`.
function* numbers({ index, count, options: { limit, rows } }) {
  for (let start = index * rows; start < limit; start += count * rows) {
    yield { n: new Uint32Array(Math.min(rows, limit - start)).map((_, row) => start + row) };
  }
}

function keepPrimes({ columns }) {
  const isPrime = (n) => {
    for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return false;
    return n > 1;
  };
  return { n: columns.n.filter(isPrime) };
}

class Count {
  rows = 0;

  transform(batch) {
    this.rows += batch.rowCount;
  }

  flush() {
    return [{ primes: this.rows }];
  }
}

const executor = new Executor();
const options = { limit: 1_000_000, rows: 10_000 };
const pipe = Pipe.from(source(numbers, { header: { n: "UInt32" }, options }), executor.threads)
  .through(transform(keepPrimes))
  .resize(1)
  .through(transform(Count, { header: { primes: "UInt32" } }));

for await (const batch of executor.stream(pipe)) console.log(batch.rows());
await executor.close();
