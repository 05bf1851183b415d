import ts from "typescript";

/** The Array methods that have a stepping version, for callbacks that reach an atomic operation. */
const ARRAY_METHODS = new Set(["some", "every", "find", "filter", "map", "flatMap"]);

/** A call by one of these names reaches no atomic operation, unless the bundle has a method of that name that does. */
const BUILT_IN_NAMES = new Set(
  [Array, Map, Set, String, Number, Object, RegExp, Buffer, Object.getPrototypeOf(Uint8Array)]
    .flatMap((type) => [type, type.prototype])
    .concat(Math)
    .flatMap((holder) => Object.getOwnPropertyNames(holder)),
);

export type Routine =
  ts.FunctionDeclaration | ts.MethodDeclaration | ts.GetAccessorDeclaration | ts.ArrowFunction | ts.FunctionExpression;

export function isClosure(node: ts.Node): node is ts.ArrowFunction | ts.FunctionExpression {
  return ts.isArrowFunction(node) || ts.isFunctionExpression(node);
}

/** A function that can have a stepping twin. Constructors, setters, generators and async functions cannot. */
function isRoutine(node: ts.Node): node is Routine {
  const isNamed = (ts.isMethodDeclaration(node) || ts.isGetAccessor(node)) && ts.isIdentifier(node.name);
  const isMember = isNamed && ts.isClassLike(node.parent);
  if (!isMember && !ts.isFunctionDeclaration(node) && !isClosure(node)) return false;
  return !node.asteriskToken && !node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.AsyncKeyword);
}

/** The operation's name, if this is a call of `Atomics.name`. */
export function atomicOperation({ expression: callee }: ts.CallExpression): string | undefined {
  const isAtomic = ts.isPropertyAccessExpression(callee) && callee.expression.getText() === "Atomics";
  return isAtomic ? callee.name.text : undefined;
}

export function isWritten(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) {
    const { kind } = parent.operatorToken;
    return parent.left === node && kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;
  }
  const isUnary = ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent);
  return isUnary && [ts.SyntaxKind.PlusPlusToken, ts.SyntaxKind.MinusMinusToken].includes(parent.operator);
}

/**
 * Finds the code that may reach an atomic operation, and so switch threads. It goes by name and errs towards yes,
 * which costs only time: whether a callee has a twin is decided at each call.
 */
export class Switching {
  private readonly declared = new Set<string>();
  private readonly calls = new Set<string>();
  private readonly getters = new Set<string>();

  constructor(file: ts.SourceFile) {
    const named: { readonly routine: Routine; readonly name: string }[] = [];
    const collect = (node: ts.Node): void => {
      if (isRoutine(node) && !isClosure(node)) named.push({ routine: node, name: node.name!.getText() });
      // A closure in a property may be anything by the time that it is called.
      if (ts.isPropertyAssignment(node) && isClosure(node.initializer)) this.calls.add(node.name.getText());
      ts.forEachChild(node, collect);
    };
    collect(file);
    for (const { routine, name } of named) if (!ts.isGetAccessor(routine)) this.declared.add(name);

    for (let size = -1; size !== this.calls.size + this.getters.size; ) {
      size = this.calls.size + this.getters.size;
      for (const { routine, name } of named) {
        const names = ts.isGetAccessor(routine) ? this.getters : this.calls;
        if (!names.has(name) && this.contains(routine.body!)) names.add(name);
      }
    }
  }

  /** All methods of one name get a twin or none does, so that an override never inherits the wrong one. */
  needsTwin(node: ts.Node): node is Routine {
    if (!isRoutine(node)) return false;
    if (isClosure(node)) return this.contains(node.body);
    return (ts.isGetAccessor(node) ? this.getters : this.calls).has(node.name!.getText());
  }

  isCall({ expression: callee }: ts.CallExpression): boolean {
    if (ts.isIdentifier(callee)) {
      return this.calls.has(callee.text) || !(this.declared.has(callee.text) || callee.text in globalThis);
    }
    if (!ts.isPropertyAccessExpression(callee)) return callee.kind !== ts.SyntaxKind.SuperKeyword;
    const name = callee.name.text;
    return this.calls.has(name) || !(this.declared.has(name) || BUILT_IN_NAMES.has(name));
  }

  isArrayCall({ expression: callee, arguments: [callback] }: ts.CallExpression): boolean {
    const isArrayMethod = ts.isPropertyAccessExpression(callee) && ARRAY_METHODS.has(callee.name.text);
    return isArrayMethod && callback !== undefined && this.needsTwin(callback);
  }

  isGetterRead(node: ts.Node): node is ts.PropertyAccessExpression {
    return ts.isPropertyAccessExpression(node) && this.getters.has(node.name.text) && !isWritten(node);
  }

  /** The names that `const { a, b } = object` reads, if one of them may be a getter that switches. */
  destructuredGetters({ name: pattern, initializer }: ts.VariableDeclaration): string[] | undefined {
    if (!initializer || !ts.isObjectBindingPattern(pattern)) return undefined;
    const names = pattern.elements.map(({ propertyName, name }) => (propertyName ?? name).getText());
    const hasRest = pattern.elements.some(({ dotDotDotToken }) => dotDotDotToken);
    return !hasRest && names.some((name) => this.getters.has(name)) ? names : undefined;
  }

  contains(node: ts.Node): boolean {
    if (ts.isFunctionLike(node) || ts.isClassLike(node)) return false;
    if (ts.isCallExpression(node) && (atomicOperation(node) || this.isCall(node) || this.isArrayCall(node)))
      return true;
    if (this.isGetterRead(node) || (ts.isVariableDeclaration(node) && this.destructuredGetters(node))) return true;
    return ts.forEachChild(node, (child) => this.contains(child)) ?? false;
  }
}
