import { notImplemented } from "@millrace/chunk/internal";
import type { TableName } from "./command-ast.js";
import type { Cursor } from "./cursor.js";

export function parseTableName(cursor: Cursor): TableName {
  const { start } = cursor.token;
  if (cursor.at("{")) throw notImplemented("A parameter as the name of a statement's target");
  const first = cursor.name("a table");
  const parts = cursor.accept(".") ? { database: first, name: cursor.name("a table") } : { name: first };
  const span = cursor.spanFrom(start);
  if (cursor.at("ON", "CLUSTER")) throw notImplemented("ON CLUSTER");
  return { ...parts, span };
}

/** Consumes a keyword that may be left out, unless it is itself the name that should follow. */
export function acceptBeforeName(cursor: Cursor, keyword: string): boolean {
  return cursor.at(keyword) && cursor.atName(1) && cursor.accept(keyword);
}

export function acceptIfNotExists(cursor: Cursor): boolean {
  return cursor.accept("IF", "NOT") && cursor.expect("EXISTS");
}
