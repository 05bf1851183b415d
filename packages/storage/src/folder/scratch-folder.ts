import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeAtExit } from "@millrace/formats";
import { writing } from "./disk.js";
import { PartFiles } from "./part-files.js";

/** Holds the parts of an engine that has no path, until it closes. */
export class ScratchFolder {
  readonly files: PartFiles;
  private readonly keepAtExit: () => void;

  static make(): Promise<ScratchFolder> {
    return writing(tmpdir(), async () => new ScratchFolder(await mkdtemp(join(tmpdir(), "millrace-tables-"))));
  }

  private constructor(path: string) {
    this.files = new PartFiles(path, "", false);
    this.keepAtExit = removeAtExit(path);
  }

  async close(): Promise<void> {
    await this.files.settle();
    await rm(this.files.folder, { recursive: true, force: true });
    this.keepAtExit();
  }
}
