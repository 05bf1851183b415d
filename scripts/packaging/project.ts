import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../packages.js";

/** A user's project, in a folder outside the repository. */
export class Project implements Disposable {
  readonly folder: string = mkdtempSync(join(tmpdir(), "millrace-user-"));

  constructor() {
    this.write("package.json", '{ "private": true }');
    cpSync(join(ROOT, "examples/trips.csv"), join(this.folder, "examples/trips.csv"));
  }

  /** Returns the file's path. */
  write(name: string, text: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, text);
    return path;
  }

  /** Returns the output, and throws if the command fails. */
  run(command: string, ...args: string[]): string {
    // A package manager's own variables would let the project find the repository's modules, or pass npm for pnpm.
    const { NODE_PATH: _path, npm_config_user_agent: _agent, ...env } = process.env;
    return execFileSync(command, args, { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" });
  }

  install(...packages: string[]): void {
    this.run("npm", "install", "--no-audit", "--no-fund", ...packages);
  }

  installedFiles(): { path: string; bytes: number }[] {
    const modules = join(this.folder, "node_modules");
    return readdirSync(modules, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .map((path) => ({ path, bytes: statSync(path).size }));
  }

  [Symbol.dispose](): void {
    rmSync(this.folder, { recursive: true });
  }
}
