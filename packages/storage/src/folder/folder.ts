import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { MillraceError } from "@millrace/chunk";
import { fileError, quoted } from "@millrace/formats/internal";
import { readOnlyError, syncFolder, systemCode, withFile, writing } from "./disk.js";
import { WriterLock } from "./lock.js";
import { decodeManifest, encodeManifest, type Manifest } from "./manifest.js";
import { PART_FILE_NAME, PartFiles } from "./part-files.js";

const MANIFEST = "millrace.json";
/** It takes the manifest's place once it is whole. */
const NEXT_MANIFEST = "millrace.json.next";
const PARTS = "parts";

/** A database's folder. The one step that changes what it holds is the renaming of a manifest. */
export class Folder {
  readonly files: PartFiles;
  private savedText: string | undefined;

  /** Makes a database that is `empty` if there is none. */
  static async open(given: string, isReadOnly: boolean, empty: Manifest["databases"]): Promise<Folder> {
    const path = resolve(given);
    // A folder that we cannot understand is refused before anything in it is touched.
    const seen = await readManifest(path);
    if (isReadOnly) {
      if (seen) return new Folder(path, seen, undefined);
      throw noDatabase(path);
    }
    return writing(path, async () => {
      await makeFolder(path);
      const lock = await WriterLock.take(path);
      try {
        const found = await readManifest(path);
        const folder = new Folder(path, found ?? { id: randomBytes(16).toString("hex"), databases: empty }, lock);
        await folder.recover(found !== undefined);
        return folder;
      } catch (error) {
        await lock.release();
        throw error;
      }
    });
  }

  private constructor(
    private readonly path: string,
    public manifest: Manifest,
    private readonly lock: WriterLock | undefined,
  ) {
    this.files = new PartFiles(join(path, PARTS), manifest.id, true);
  }

  get isReadOnly(): boolean {
    return this.lock === undefined;
  }

  /** Takes up what the writer has saved since, and tells whether there was anything. */
  async reload(): Promise<boolean> {
    const latest = await readManifest(this.path);
    if (!latest) throw noDatabase(this.path);
    const isNew = encodeManifest(latest) !== encodeManifest(this.manifest);
    this.manifest = latest;
    return isNew;
  }

  /** Resolves once the change would survive a crash. If it fails, the folder is as it was. */
  async save(databases: Manifest["databases"]): Promise<void> {
    const next = { id: this.manifest.id, databases };
    const [before, text] = [this.savedText ?? encodeManifest(this.manifest), encodeManifest(next)];
    if (text === before) return;
    if (!this.lock) throw readOnlyError();
    await writing(join(this.path, MANIFEST), async () => {
      await this.replaceManifest(text);
      try {
        await syncFolder(this.path);
      } catch (error) {
        // The new manifest is in place, and may or may not last. Its parts must stay until the old one is surely back.
        this.files.keepsAll = true;
        await this.replaceManifest(before);
        await syncFolder(this.path);
        this.files.keepsAll = false;
        throw error;
      }
    });
    this.files.keepsAll = false;
    [this.manifest, this.savedText] = [next, text];
  }

  async close(): Promise<void> {
    await this.files.settle();
    await writing(this.path, async () => this.lock?.release());
  }

  private async replaceManifest(text: string): Promise<void> {
    const next = join(this.path, NEXT_MANIFEST);
    await this.lock!.check();
    try {
      await withFile(next, "w", async (file) => {
        await file.writeFile(text);
        await file.sync();
      });
      await rename(next, join(this.path, MANIFEST));
    } catch (error) {
      await rm(next, { force: true }).catch(() => {});
      throw error;
    }
  }

  private async recover(hasManifest: boolean): Promise<void> {
    if (hasManifest) await rm(join(this.path, NEXT_MANIFEST), { force: true });
    else await this.replaceManifest(encodeManifest(this.manifest));
    await mkdir(this.files.folder, { recursive: true });
    // A killed writer may have left its last manifest unsynced, and the one before needs files that are about to go.
    await syncFolder(this.path);
    const parts = this.manifest.databases.flatMap(({ tables }) => tables.flatMap((table) => table.parts));
    await this.files.removeAllBut(new Set(parts.map(({ file }) => file)));
  }
}

/** Nothing if the folder has never held a database. */
async function readManifest(folder: string): Promise<Manifest | undefined> {
  const path = join(folder, MANIFEST);
  const orAbsent = (error: unknown): undefined => {
    if (systemCode(error) !== "ENOENT") throw fileError(path, error);
  };
  const bytes = await readFile(path).catch(orAbsent);
  if (bytes) return decodeManifest(path, bytes);
  const names = await readdir(join(folder, PARTS)).catch(orAbsent);
  if (!names?.some((name) => PART_FILE_NAME.test(name))) return undefined;
  throw new MillraceError(
    "CORRUPTED_DATA",
    `The manifest ${quoted(path)} is missing, though there are parts beside it`,
  );
}

async function makeFolder(path: string): Promise<void> {
  const outermost = await mkdir(path, { recursive: true });
  if (outermost === undefined) return;
  for (let made = path; made.length >= outermost.length; made = dirname(made)) await syncFolder(dirname(made));
}

function noDatabase(path: string): MillraceError {
  return new MillraceError("FILE_DOESNT_EXIST", `There is no database in ${quoted(path)} to read`);
}
