import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { CACHE_FOLDER, createAtomically } from "../folders.js";
import { progress } from "../report.js";

/** These are large native packages. They stay out of the workspace, so that only a benchmark downloads them. */
const PEERS = { chdb: "3.4.0", "@duckdb/node-api": "2.0.0-r.1" } as const;

/** Named by the versions, so that changing one installs anew. */
const PEERS_FOLDER = join(CACHE_FOLDER, ["peers", ...Object.values(PEERS)].join("_"));

export async function installPeers(): Promise<void> {
  if (existsSync(PEERS_FOLDER)) return;
  progress(`Installing ${Object.keys(PEERS).join(" and ")} into ${PEERS_FOLDER}`);
  await createAtomically(PEERS_FOLDER, async (folder) => {
    writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: PEERS }));
    const npm = spawnSync("npm install --prefix . --ignore-scripts --no-audit --no-fund --loglevel error", {
      cwd: folder,
      shell: true,
      stdio: ["ignore", process.stderr, process.stderr],
    });
    if (npm.status !== 0) throw new Error("npm could not install the peers");
  });
}

/** The caller describes the part of the package that it uses, as the real types are absent at build time. */
export function requirePeer<Exports>(name: keyof typeof PEERS): Exports {
  return createRequire(join(PEERS_FOLDER, "package.json"))(name);
}
