// One port between two threads, with no other package. A handle is any number that both ends understand.
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { InputEnd, OutputEnd } from "@millrace/port";

const STATE = 0;
const PRODUCER_BELL = 1;
const CONSUMER_BELL = 2;
const words = isMainThread ? new Int32Array(new SharedArrayBuffer(12)) : workerData;

// A port never blocks. It "bumps" when the other end should look again, and here that rings the other end's bell.
function ringer(bell) {
  return {
    bump() {
      Atomics.store(words, bell, 1);
      Atomics.notify(words, bell);
    },
  };
}

function sleepUntilRung(bell) {
  Atomics.wait(words, bell, 0);
  Atomics.store(words, bell, 0);
}

if (isMainThread) {
  new Worker(new URL(import.meta.url), { workerData: words });
  const input = new InputEnd(words, STATE, ringer(PRODUCER_BELL));
  input.setNeeded();
  while (!input.isFinished()) {
    if (input.hasData()) console.log(input.pull());
    else sleepUntilRung(CONSUMER_BELL);
  }
} else {
  const output = new OutputEnd(words, STATE, ringer(CONSUMER_BELL));
  for (let n = 1; n <= 4 && !output.isFinished(); ) {
    if (output.canPush()) output.push((n++) ** 2);
    else sleepUntilRung(PRODUCER_BELL);
  }
  output.finish();
}
