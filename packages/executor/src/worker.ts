import { EXECUTOR_PROCESSORS } from "./catalogue.js";
import { runWorker } from "./pool/worker-main.js";

runWorker(EXECUTOR_PROCESSORS);
