import { runWorker } from "@millrace/executor/internal";
import { CHECKED_PROCESSORS } from "../pipelines/build.js";

runWorker(CHECKED_PROCESSORS);
