import { type DataType, typeName } from "@millrace/chunk";
import { invariant, sameType, withNullable, withoutLowCardinality } from "@millrace/chunk/internal";
import type { Overload, ScalarFunction } from "../scalar/definition.js";
import { scalarFunctions } from "../scalar/families.js";
import { PACKING_FUNCTIONS } from "../scalar/packing/functions.js";
import { RAW_FUNCTION } from "../scalar/raw.js";
import { SPELLED_INTERNALS } from "../scalar/spelled/internal.js";
import { checkArity, checkSupported, NameIndex } from "../signature.js";
import { defineUserFunction, type UserFunction } from "../user/user-function.js";
import { datumFunction } from "./datum.js";
import { type CallExpr, type Expr, NULL, textConstant } from "./expr.js";
import { hidesLowCardinality, resultType } from "./low-cardinality.js";

let index: NameIndex<ScalarFunction> | undefined;

export function scalarIndex(): NameIndex<ScalarFunction> {
  index ??= new NameIndex(scalarFunctions());
  return index;
}

let internalIndex: NameIndex<ScalarFunction> | undefined;

/** These trust their arguments, so SQL cannot name them. */
function findInternal(name: string): ScalarFunction | undefined {
  internalIndex ??= new NameIndex([...PACKING_FUNCTIONS, ...SPELLED_INTERNALS, RAW_FUNCTION, datumFunction()]);
  return internalIndex.find(name);
}

/** How a call is computed: by its own code, or as another expression. */
export type Binding =
  | { readonly definition: ScalarFunction; readonly overload: Overload; readonly type: DataType }
  | { readonly replacement: Expr; readonly type: DataType };

const bindings = new WeakMap<CallExpr, Binding>();

function bind(definition: ScalarFunction, args: readonly Expr[]): Binding {
  if (hidesLowCardinality(definition, args)) {
    const plain = bind(definition, args.map(plainArgument));
    return { ...plain, type: resultType(definition, args, plain.type) };
  }
  checkArity(definition, args.length);
  checkSupported(definition, args);
  const propagatesNulls = !definition.handlesNulls;
  const bound = propagatesNulls && args.some(({ type }) => type.kind === "Nothing") ? NULL : definition.bind(args);
  if ("kind" in bound) return { replacement: bound, type: bound.type };
  const isNullable = bound.type.nullable || (propagatesNulls && args.some(({ type }) => type.nullable));
  return { definition, overload: bound, type: withNullable(bound.type, isNullable) };
}

/** The same value, computed in the same way, under a type without LowCardinality. */
export function plainArgument(arg: Expr): Expr {
  const type = withoutLowCardinality(arg.type);
  if (type === arg.type) return arg;
  const plain = { ...arg, type };
  if (arg.kind === "call" && plain.kind === "call") bindings.set(plain, bindingOf(arg));
  return plain;
}

function definitionOf(name: string, user: UserFunction | undefined): ScalarFunction {
  const definition = user ? defineUserFunction(user) : (scalarIndex().find(name) ?? findInternal(name));
  if (!definition) invariant(false, `There is no function ${name}`);
  return definition;
}

/** Applies a built-in function that exists, or a user's. It throws if the function cannot take these arguments. */
export function call(callee: string | UserFunction, args: readonly Expr[]): CallExpr {
  const user = typeof callee === "string" ? undefined : callee;
  const definition = definitionOf(user?.name ?? String(callee), user);
  const binding = bind(definition, args);
  const expr: CallExpr = { kind: "call", type: binding.type, name: definition.name, args, ...(user && { user }) };
  bindings.set(expr, binding);
  return expr;
}

/** A call that came from another thread is bound again here. */
export function bindingOf(expr: CallExpr): Binding {
  const binding = bindings.get(expr) ?? bind(definitionOf(expr.name, expr.user), expr.args);
  bindings.set(expr, binding);
  return binding;
}

/** The expression as another type, by the rules of CAST. */
export function cast(expr: Expr, type: DataType): Expr {
  return sameType(expr.type, type) ? expr : call("CAST", [expr, textConstant(typeName(type))]);
}

export function isVolatile(expr: CallExpr): boolean {
  const binding = bindingOf(expr);
  if ("definition" in binding) return binding.definition.isVolatile === true;
  return binding.replacement.kind === "call" && isVolatile(binding.replacement);
}
