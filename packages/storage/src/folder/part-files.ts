import { createHash, randomBytes } from "node:crypto";
import { readdir, unlink } from "node:fs/promises";
import { join } from "node:path";

/** A random half, and a half that follows from it and the database's id. */
export const PART_FILE_NAME = /^([\da-f]{16})-[\da-f]{16}\.parquet$/;

/** Where a database's parts are. A file's name alone shows whether this database wrote it, so no other is ever deleted. */
export class PartFiles {
  /** Set while it is unknown which manifest a crash would leave, and so which files it would need. */
  keepsAll = false;
  private readonly removals = new Set<Promise<void>>();

  constructor(
    readonly folder: string,
    private readonly databaseId: string,
    /** Otherwise the files end with the process, and are not worth syncing. */
    readonly isDurable: boolean,
  ) {}

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  newName(): string {
    return this.nameFor(randomBytes(8).toString("hex"));
  }

  /** A file that stays, for whatever reason, is removed when the database is next opened. */
  remove(name: string): void {
    if (this.keepsAll || !this.isOwn(name)) return;
    const removal = unlink(this.pathOf(name))
      .catch(() => {})
      .finally(() => this.removals.delete(removal));
    this.removals.add(removal);
  }

  /** Removes what a crash left behind. */
  async removeAllBut(live: ReadonlySet<string>): Promise<void> {
    for (const name of await readdir(this.folder)) if (!live.has(name)) this.remove(name);
    await this.settle();
  }

  async settle(): Promise<void> {
    await Promise.all(this.removals);
  }

  private isOwn(name: string): boolean {
    return name === this.nameFor(PART_FILE_NAME.exec(name)?.[1] ?? "");
  }

  private nameFor(random: string): string {
    const proof = createHash("sha256").update(`${this.databaseId}-${random}`).digest("hex");
    return `${random}-${proof.slice(0, 16)}.parquet`;
  }
}
