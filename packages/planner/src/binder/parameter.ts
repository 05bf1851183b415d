// A parameter becomes a constant or a name in the tree. Its value is never read as SQL.
import { type DataType, MillraceError, parseType } from "@millrace/chunk";
import { type Datum, datumConverter, type Heap, withNullable } from "@millrace/chunk/internal";
import { cast, datumExpr, type Expr, evaluateDatum, textConstant } from "@millrace/functions/internal";
import type { Identifier, Parameter } from "../syntax/index.js";
import type { Binder } from "./binder.js";

const NULL_TEXT = "\\N";

/** An argument of a view, which is an expression of the query that reads the view. */
export class BoundParameter {
  constructor(readonly expr: Expr) {}
}

export function isIdentifierParameter({ type }: Parameter): boolean {
  return type === "Identifier";
}

export function identifierOf(binder: Binder, parameter: Parameter): Identifier {
  const name = givenValue(binder, parameter);
  if (typeof name !== "string" || name === "") throw badValue(binder, parameter);
  return { kind: "identifier", parts: [name], span: parameter.span };
}

/** The name of a table or a database. */
export function nameGivenBy(binder: Binder, parameter: Parameter): string {
  if (isIdentifierParameter(parameter)) return identifierOf(binder, parameter).parts[0]!;
  const message = "A parameter that names a table must have the type Identifier";
  throw binder.error(parameter.span, "BAD_QUERY_PARAMETER", message);
}

export function parameterValue(binder: Binder, parameter: Parameter): Expr {
  const given = givenValue(binder, parameter);
  const type = binder.at(parameter.span, () => parseType(parameter.type));
  if (given instanceof BoundParameter)
    return datumExpr(
      binder.at(parameter.span, () => evaluateDatum(cast(given.expr, type), binder.context.heap)),
      type,
    );
  const value = typeof given === "string" ? parse(given, type, binder.context.heap) : datumConverter(type)(given);
  if (value === undefined) throw badValue(binder, parameter);
  return datumExpr(value, type);
}

function givenValue(binder: Binder, { name, span }: Parameter): unknown {
  const { params } = binder.context;
  if (Object.hasOwn(params, name) && params[name] !== undefined) return params[name];
  throw binder.error(span, "UNKNOWN_QUERY_PARAMETER", `The parameter ${name} has no value`);
}

function parse(text: string, type: DataType, heap: Heap): Datum | undefined {
  if (type.nullable && type.kind !== "String" && text === NULL_TEXT) return null;
  try {
    // A cast to a Nullable type would turn a mistake into NULL.
    return evaluateDatum(cast(textConstant(text), withNullable(type, false)), heap);
  } catch (error) {
    if (error instanceof MillraceError && /^(CANNOT|UNEXPECTED)_/.test(error.code)) return undefined;
    throw error;
  }
}

function badValue(binder: Binder, { name, type, span }: Parameter): Error {
  return binder.error(span, "BAD_QUERY_PARAMETER", `The value of the parameter ${name} is not a valid ${type}`);
}
