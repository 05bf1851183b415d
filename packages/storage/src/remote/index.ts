export { parseServerAddress } from "./address.js";
export { remotePipe } from "./remote-source.js";
export { knownType, openRemoteTable, RemoteTable } from "./remote-table.js";
export type { ReadCounts, Reply } from "./reply.js";
export { Server, type ServerRequest } from "./server.js";
export { textLiteral, valueText } from "./sql-text.js";
export { toRemoteTable } from "./upload.js";
