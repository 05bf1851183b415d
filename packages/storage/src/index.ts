export { type FileContext, openFileTable } from "./file/file-table.js";
