import { runWorker } from "@millrace/executor/internal";
import { ENGINE_PROCESSORS } from "./catalogue.js";

runWorker(ENGINE_PROCESSORS);
