export type EngineName = "Millrace" | "ClickHouse" | "DuckDB";

/** An engine as its own process sees it. */
export interface Engine {
  /** Runs a statement to its end and returns the rows as tab-separated text. */
  query(sql: string): Promise<string> | string;
  close(): Promise<void> | void;
}

export interface Answer {
  readonly kind: "answer";
  readonly text: string;
  readonly milliseconds: number;
  /** The most that the process has held since it started. */
  readonly peakResidentBytes: number;
}

/** What an engine's process sends back for each statement that it is sent. */
export type Reply = Answer | { readonly kind: "error"; readonly code: string | undefined; readonly message: string };
