export type { Batch, ColumnValues, DataType, Field, Header, Row, Value, ValueOptions } from "@millrace/chunk";
export { MillraceError, typeName } from "@millrace/chunk";
export type { Profile, Progress, Trace } from "@millrace/executor";
export type { SettingLimits } from "./confinement.js";
export { connect, type Database } from "./database.js";
export type { AggregateDefinition, FunctionDefinition, TableFunctionDefinition } from "./definitions.js";
export type { ConnectOptions, QueryOptions } from "./options.js";
export type { Result } from "./result.js";
export type { SettingValue } from "./settings.js";
