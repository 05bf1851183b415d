import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";

const ROOT = fileURLToPath(new URL("../../../..", import.meta.url));

/** A change to the text of one source file, made in the bundle only. */
export interface Patch {
  /** From the repository's root. */
  readonly file: string;
  /** It must occur exactly once. */
  readonly find: string;
  readonly replacement: string;
}

/** Bundles one of the checker's files, with the packages' sources, into a CommonJS script. */
export async function bundle(entry: string, patch?: Patch): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "apps/checker/src", entry)],
    tsconfig: join(ROOT, "tsconfig.json"),
    bundle: true,
    packages: "bundle",
    platform: "node",
    format: "cjs",
    target: "node20",
    supported: { "optional-chain": false },
    plugins: patch ? [patching(patch)] : [],
    logLevel: "silent",
    write: false,
  });
  return outputFiles[0]!.text;
}

function patching({ file, find, replacement }: Patch): Plugin {
  const target = join(ROOT, file);
  return {
    name: "patch",
    setup({ onLoad, onEnd }) {
      let isApplied = false;
      onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        if (path !== target) return undefined;
        const parts = (await readFile(path, "utf8")).split(find);
        isApplied = parts.length === 2;
        return { contents: parts.join(replacement), loader: "ts" };
      });
      onEnd(() => (isApplied ? undefined : { errors: [{ text: `The patch no longer applies to ${file}: ${find}` }] }));
    },
  };
}
