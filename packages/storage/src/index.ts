export { type FileContext, openFileTable } from "./file/file-table.js";
export { QueryCatalog } from "./query-catalog.js";
export type { UserTableFunction } from "./user/user-table.js";
