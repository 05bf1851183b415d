// Kernels that turn columns into Parquet's pages.
export * from "./encoding/bounds";
export * from "./encoding/dictionary";
export * from "./encoding/hybrid";
export * from "./encoding/levels";
export * from "./encoding/plain";
