import ts from "typescript";
import { atomicOperation, isClosure, isWritten, type Routine, Switching } from "./switching.js";

/**
 * Gives each function that may reach an atomic operation a *twin*: a generator with the same body, which yields every
 * such operation for the scheduler to perform. A function's twin is its `steps` property, and a getter's is the method
 * `name$steps`. The originals stay, for constructors and for observers. Both report every indexed read and write.
 *
 * The input must have no optional chains. The output expects `$` to be a `Runtime`.
 */
export function rewrite(source: string): string {
  const file = ts.createSourceFile("bundle.js", source, ts.ScriptTarget.ES2022, true, ts.ScriptKind.JS);
  // Two temporaries serve every call, for each is read before any other code can run.
  return `"use strict"; let $t, $f;\n${new Rewriter(file).emit(file, false)}`;
}

class Rewriter {
  private readonly switching: Switching;

  constructor(private readonly file: ts.SourceFile) {
    this.switching = new Switching(file);
  }

  emit(node: ts.Node, inTwin: boolean): string {
    if (ts.isFunctionLike(node)) return this.withTwin(node, this.copy(node, false));
    if (ts.isClassLike(node)) return `${this.copy(node, false).slice(0, -1)} static { $.pairTwins(this); } }`;
    if (ts.isCallExpression(node)) return this.call(node, inTwin);
    if (ts.isElementAccessExpression(node)) {
      const [array, index] = [node.expression, node.argumentExpression].map((part) => this.emit(part, inTwin));
      return `(($t = ${array})[$.${isWritten(node) ? "writing" : "reading"}($t, ${index})])`;
    }
    return (inTwin && this.otherSwitch(node)) || this.copy(node, inTwin);
  }

  private withTwin(node: ts.Node, original: string): string {
    if (!this.switching.needsTwin(node)) return original;
    const rest = this.twinParametersAndBody(node);
    if (ts.isArrowFunction(node)) return `$.withTwin(${original}, function* ${rest}.bind(this))`;
    if (isClosure(node)) return `$.withTwin(${original}, function* ${rest})`;
    const name = node.name!.getText();
    if (ts.isFunctionDeclaration(node)) return `${original}\n${name}.steps = function* ${rest};`;
    const isStatic = node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.StaticKeyword);
    return `${original}\n${isStatic ? "static " : ""}*${name}$steps${rest}`;
  }

  private twinParametersAndBody({ parameters, body }: Routine): string {
    const code = this.emit(body!, true);
    return `(${this.list(parameters, false)}) ${ts.isBlock(body!) ? code : `{ return ${code}; }`}`;
  }

  private call(node: ts.CallExpression, inTwin: boolean): string {
    const { expression: callee } = node;
    const operation = atomicOperation(node);
    if (operation) {
      const step = `$.atomic("${siteOf(node)}", "${operation}", ${this.list(node.arguments, inTwin)})`;
      return inTwin ? `(yield ${step})` : `$.performUnswitched(${step})`;
    }
    const isArrayCall = this.switching.isArrayCall(node);
    if (!inTwin || !(isArrayCall || this.switching.isCall(node))) return this.copy(node, inTwin);

    const args = this.list(node.arguments, true);
    if (!ts.isPropertyAccessExpression(callee) && !ts.isElementAccessExpression(callee)) {
      return dispatch(this.emit(callee, true), `undefined, ${args}`);
    }
    const key = ts.isPropertyAccessExpression(callee)
      ? `.${callee.name.text}`
      : `[${this.emit(callee.argumentExpression, false)}]`;
    if (callee.expression.kind === ts.SyntaxKind.SuperKeyword) return dispatch(`super${key}`, `this, ${args}`);
    const receiver = this.emit(callee.expression, true);
    if (isArrayCall) return `(yield* $.arrayMethod(${receiver}, "${key.slice(1)}", ${args}))`;
    if (key !== ".call") return dispatch(`($t = ${receiver})${key}`, `$t, ${args}`);
    return `(typeof ($t = ${receiver}) === "function" ? ${dispatch("$t", args)} : ${dispatch("$t.call", `$t, ${args}`)})`;
  }

  private otherSwitch(node: ts.Node): string | undefined {
    const { switching } = this;
    if (switching.isGetterRead(node)) {
      const name = node.name.text;
      return `(($t = ${this.emit(node.expression, true)}).${name}$steps ? yield* $t.${name}$steps() : $t.${name})`;
    }
    if (ts.isVariableDeclaration(node)) {
      const names = switching.destructuredGetters(node);
      const picked = names && `yield* $.pick(${this.emit(node.initializer!, true)}, ${JSON.stringify(names)})`;
      return picked && `${this.emit(node.name, true)} = ${picked}`;
    }
    // The write belongs to the step that ends the right-hand side, and not to the one that began the statement.
    const isAssignment = ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    if (isAssignment && ts.isElementAccessExpression(node.left) && switching.contains(node.right)) {
      return `$.assign(${this.list([node.left.expression, node.left.argumentExpression, node.right], true)})`;
    }
    return undefined;
  }

  private list(nodes: readonly ts.Node[], inTwin: boolean): string {
    return nodes.map((node) => this.emit(node, inTwin)).join(", ");
  }

  /** The node's own text, with its children rewritten. */
  private copy(node: ts.Node, inTwin: boolean): string {
    const { text } = this.file;
    let position = node.getStart();
    let result = "";
    ts.forEachChild(node, (child) => {
      result += text.slice(position, child.getStart()) + this.emit(child, inTwin);
      position = child.end;
    });
    return result + text.slice(position, node.end);
  }
}

function dispatch(callee: string, receiverAndArguments: string): string {
  return `(($f = ${callee}).steps ? yield* $f.steps.call(${receiverAndArguments}) : $f.call(${receiverAndArguments}))`;
}

/** Such as `Board.wake`. The bundler writes a class as `var Name = class {}`. */
function siteOf(node: ts.Node): string {
  const member = ts.findAncestor(node, (it) => ts.isClassElement(it) || ts.isFunctionDeclaration(it));
  const owner = member && ts.findAncestor(member, ts.isVariableDeclaration);
  const name = member && (ts.isClassElement(member) || ts.isFunctionDeclaration(member)) ? member.name : undefined;
  return [owner?.name.getText(), name?.getText() ?? "constructor"].filter(Boolean).join(".");
}
