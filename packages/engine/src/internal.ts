// For the command. Nothing here is a promise to users.
export { readableReading, readableTime } from "@millrace/executor/internal";
export { Lexer, nameInSql, type Token, withoutSecrets } from "@millrace/planner/internal";
export { serveAsWorker } from "./catalogue.js";
