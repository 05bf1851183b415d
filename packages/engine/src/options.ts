import type { ExecutorOptions, Progress } from "@millrace/executor";
import type { StreamedInput } from "@millrace/storage";
import type { SettingValue } from "./settings.js";

export interface ConnectOptions extends ExecutorOptions {
  /** The folder that keeps the tables, made if need be. Without one they end with the engine. */
  readonly path?: string | undefined;
  /** Reads the folder while another engine may be writing to it. */
  readonly readOnly?: boolean | undefined;
}

export interface QueryOptions {
  /** Values for `{name:Type}` in the SQL. They never become SQL text. */
  readonly params?: Readonly<Record<string, unknown>> | undefined;
  /** By ClickHouse's names, such as `max_threads`. They hold over SET, and a SETTINGS clause holds over them. */
  readonly settings?: Readonly<Record<string, SettingValue | undefined>> | undefined;
  /** What the statement reads as `table`. */
  readonly input?: StreamedInput | undefined;
  /** Aborting it fails the query with `QUERY_WAS_CANCELLED`. */
  readonly signal?: AbortSignal | undefined;
  /** Called ten times a second, and once at the end. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** Times every processor and thread, for the result's `profile`. */
  readonly timing?: boolean | undefined;
}
