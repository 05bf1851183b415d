export type { Catalog, ReadRequest, Table, TableArgument } from "./catalog.js";
