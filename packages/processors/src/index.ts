export { RELATIONAL_PROCESSORS } from "./catalogue.js";
