export { FORMAT_PROCESSORS } from "./catalogue.js";
