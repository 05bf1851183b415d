import { MillraceError } from "@millrace/chunk";
import { invariant } from "@millrace/chunk/internal";
import type { ProcessorSpec } from "@millrace/graph";
import type { ProcessorClass, RegisteredClass, UserCode } from "@millrace/graph/internal";

export interface LoadedCode {
  readonly type: ProcessorClass<unknown>;
  readonly imports: readonly unknown[];
}

/** Finds, on one thread, the classes and the users' code that specs name. */
export class CodeLoader {
  private readonly classes: ReadonlyMap<string, RegisteredClass>;
  private readonly modules = new Map<string, Readonly<Record<string, unknown>>>();

  constructor(processors: readonly RegisteredClass[]) {
    this.classes = new Map(processors.map((type) => [type.kind, type]));
  }

  isLoaded({ imports = [] }: ProcessorSpec): boolean {
    return imports.every((code) => !("module" in code) || this.modules.has(code.module));
  }

  async load({ imports = [] }: ProcessorSpec): Promise<void> {
    for (const code of imports) if ("module" in code) this.modules.set(code.module, await import(code.module));
  }

  /** The spec's modules must be loaded. */
  codeOf(spec: ProcessorSpec): LoadedCode {
    const imports = (spec.imports ?? []).map((code) => this.resolve(code));
    const type = spec.kind === undefined ? imports[0] : this.classes.get(spec.kind);
    invariant(typeof type === "function", `There is no class for the processor ${spec.name}`);
    // A spec's options were checked against its class when it was described; the graph checks the instance.
    return { type: type as ProcessorClass<unknown>, imports };
  }

  private resolve(code: UserCode): unknown {
    if ("value" in code) return code.value;
    if ("source" in code) return new Function(`"use strict"; return (${code.source}\n);`)();
    const found = this.modules.get(code.module)![code.export];
    if (found !== undefined) return found;
    throw new MillraceError("BAD_ARGUMENTS", `${code.module} has no export named ${code.export}`);
  }
}
