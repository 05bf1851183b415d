export * from "./aggregating/buffers";
export * from "./aggregating/selection";
