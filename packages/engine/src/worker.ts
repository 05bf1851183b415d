import { serveAsWorker } from "./catalogue.js";

serveAsWorker();
