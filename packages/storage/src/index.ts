export { type FileContext, openFileTable, type StreamedInput } from "./file/file-table.js";
export { parseStructure } from "./file/structure.js";
export { QueryCatalog } from "./query-catalog.js";
export { RegisteredSource } from "./registered/registered-source.js";
export { RegisteredTables, type TableLease } from "./registered/registered-tables.js";
export type { UserTableFunction } from "./user/user-table.js";
