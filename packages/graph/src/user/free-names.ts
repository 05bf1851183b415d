import type { AnyNode, Function as FunctionNode, Pattern } from "acorn";

/** The names in reach. `this`, `super`, `arguments` and `new.target` count as names, since they are scoped alike. */
type Scope = ReadonlySet<string>;

const MEMBER_NAMES = ["this", "super", "new.target"];

/** The names that a strict-mode expression takes from outside itself, in the order of their first use. */
export function freeNames(expression: AnyNode): string[] {
  return [...new Set(namesUsed(expression, new Set()))];
}

/** The same for a method without its key. Its `this` is the object that it came from, so that is from outside too. */
export function freeNamesOfMethod(method: FunctionNode): string[] {
  return [...new Set(namesUsedByFunction(method, new Set(["arguments", "new.target"])))];
}

function namesUsed(node: AnyNode, scope: Scope): string[] {
  const use = (name: string): string[] => (scope.has(name) ? [] : [name]);
  switch (node.type) {
    case "Identifier":
      return use(node.name);
    case "ThisExpression":
      return use("this");
    case "Super":
      return use("super");
    case "MetaProperty":
      return use(`${node.meta.name}.${node.property.name}`);

    case "MemberExpression":
      return namesUsedByAll([node.object, node.computed && node.property], scope);
    case "Property":
    case "MethodDefinition":
    case "PropertyDefinition":
      return [
        ...namesUsedByAll([node.computed && node.key], scope),
        ...namesUsedByAll([node.value], node.type === "PropertyDefinition" ? extend(scope, MEMBER_NAMES) : scope),
      ];
    case "LabeledStatement":
      return namesUsed(node.body, scope);
    case "BreakStatement":
    case "ContinueStatement":
      return [];

    case "ArrowFunctionExpression":
      return namesUsedByFunction(node, scope);
    case "FunctionDeclaration":
    case "FunctionExpression":
      return namesUsedByFunction(node, extend(scope, [...MEMBER_NAMES, "arguments", ...namesBound(node.id)]));
    case "ClassDeclaration":
    case "ClassExpression":
      return namesUsedByAll([node.superClass, node.body], extend(scope, namesBound(node.id)));
    case "StaticBlock":
      return namesUsedByBlock(node.body, extend(scope, [...MEMBER_NAMES, ...node.body.flatMap(hoistedNames)]));
    case "CatchClause":
      return namesUsedByAll([node.param, node.body], extend(scope, namesBound(node.param)));
    case "BlockStatement":
    case "ForStatement":
    case "ForInStatement":
    case "ForOfStatement":
      return namesUsedByBlock(childrenOf(node), scope);
    case "SwitchStatement":
      return [...namesUsed(node.discriminant, scope), ...namesUsedByBlock(node.cases.flatMap(childrenOf), scope)];
    default:
      return namesUsedByAll(childrenOf(node), scope);
  }
}

function namesUsedByAll(nodes: readonly (AnyNode | false | null | undefined)[], scope: Scope): string[] {
  return nodes.flatMap((node) => (node ? namesUsed(node, scope) : []));
}

function namesUsedByBlock(nodes: readonly AnyNode[], scope: Scope): string[] {
  return namesUsedByAll(nodes, extend(scope, nodes.flatMap(namesDeclared)));
}

/** A parameter's default value cannot see the variables of the body. */
function namesUsedByFunction({ params, body }: FunctionNode, outer: Scope): string[] {
  const scope = extend(outer, params.flatMap(namesBound));
  return [...namesUsedByAll(params, scope), ...namesUsed(body, extend(scope, hoistedNames(body)))];
}

function namesDeclared(node: AnyNode): string[] {
  if (node.type === "VariableDeclaration") return node.declarations.flatMap(({ id }) => namesBound(id));
  return node.type === "FunctionDeclaration" || node.type === "ClassDeclaration" ? namesBound(node.id) : [];
}

/** The `var`s of a function's body, however deep their blocks. */
function hoistedNames(node: AnyNode): string[] {
  if (node.type === "VariableDeclaration") return node.kind === "var" ? namesDeclared(node) : [];
  return "params" in node || node.type === "StaticBlock" ? [] : childrenOf(node).flatMap(hoistedNames);
}

function namesBound(pattern: Pattern | null | undefined): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ArrayPattern":
      return pattern.elements.flatMap(namesBound);
    case "ObjectPattern":
      return pattern.properties.flatMap((part) => namesBound(part.type === "Property" ? part.value : part));
    case "AssignmentPattern":
      return namesBound(pattern.left);
    case "RestElement":
      return namesBound(pattern.argument);
    default:
      return [];
  }
}

function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter(isNode);
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === "object" && value !== null && "type" in value;
}

function extend(scope: Scope, names: readonly string[]): Scope {
  return names.length === 0 ? scope : new Set([...scope, ...names]);
}
