import { tmpdir } from "node:os";
import { MillraceError } from "@millrace/chunk";
import { readOnlyError } from "../folder/disk.js";
import { Folder } from "../folder/folder.js";
import type { PartFiles } from "../folder/part-files.js";
import { ScratchFolder } from "../folder/scratch-folder.js";
import { filePartsOf } from "../merge-tree/file-part.js";
import { Contents, DEFAULT_DATABASE, type Entry, type FullName, NO_DATABASE } from "./contents.js";
import type { Part } from "./part.js";
import { contentsOf, recordsOf } from "./records.js";
import { SharedLock } from "./shared-lock.js";

/** A name as a statement wrote it. */
export interface GivenName {
  readonly database?: string | undefined;
  readonly name: string;
}

/** An engine's databases. Changes take effect one at a time, each whole or not at all. */
export class Store {
  contents = Contents.EMPTY;
  currentDatabase = DEFAULT_DATABASE;
  isClosed = false;
  private readonly changes = new SharedLock();
  private closing: Promise<void> | undefined;
  private scratch: Promise<ScratchFolder> | undefined;

  /** Without a path, nothing outlasts the store. */
  static async open(path: string | undefined, isReadOnly: boolean, temporaryFolder = tmpdir()): Promise<Store> {
    const store = new Store(
      path === undefined ? undefined : await Folder.open(path, isReadOnly, recordsOf(Contents.EMPTY)),
      isReadOnly,
      temporaryFolder,
    );
    if (store.folder) await store.load(store.folder);
    return store;
  }

  private constructor(
    private readonly folder: Folder | undefined,
    readonly isReadOnly: boolean,
    private readonly temporaryFolder: string,
  ) {}

  /** A temporary table hides any other of its name. */
  resolve({ database, name }: GivenName): FullName {
    const isTemporary = this.contents.find({ database: NO_DATABASE, name }) !== undefined;
    return { database: database ?? (isTemporary ? NO_DATABASE : this.currentDatabase), name };
  }

  /** Fails early for a change that `commit` would refuse, or that would not show in the manifest. */
  checkWritable({ database }: FullName): void {
    if (this.isReadOnly && database !== NO_DATABASE) throw readOnlyError();
  }

  /** Where new parts go. */
  async partFiles(): Promise<PartFiles> {
    this.checkOpen();
    if (this.isReadOnly) throw readOnlyError();
    if (this.folder) return this.folder.files;
    this.scratch ??= ScratchFolder.make(this.temporaryFolder).catch((error: unknown) => {
      this.scratch = undefined;
      throw error;
    });
    return (await this.scratch).files;
  }

  /** Queries see the change only once it is on disk. The store takes its own hold on the parts that it adds. */
  commit(change: (contents: Contents) => Contents): Promise<void> {
    return this.changes.exclusive(async () => {
      this.checkOpen();
      const next = change(this.contents);
      await this.folder?.save(recordsOf(next));
      this.replace(next);
    });
  }

  /** A read-only store catches up with the writer. */
  async refresh(): Promise<void> {
    const { folder } = this;
    if (folder?.isReadOnly)
      await this.changes.exclusive(async () => (await folder.reload()) && !this.isClosed && this.load(folder));
  }

  /** Resolves when the files that nothing needs any more are gone. */
  async settle(): Promise<void> {
    await (this.folder ?? (await this.scratch?.catch(() => undefined)))?.files.settle();
  }

  lease(): StoreLease {
    return new StoreLease(this);
  }

  /** `stopQueries` is called once nothing more can be committed, and must end all that use the store. */
  close(stopQueries: () => Promise<unknown>): Promise<void> {
    this.isClosed = true;
    this.closing ??= this.shutDown(stopQueries);
    return this.closing;
  }

  private async shutDown(stopQueries: () => Promise<unknown>): Promise<void> {
    await stopQueries();
    await this.changes.exclusive(async () => {
      const doomed = [...this.contents.entries()].filter(({ database }) => this.isReadOnly || database === NO_DATABASE);
      for (const { entry } of doomed) for (const part of entry.parts) part.release();
      this.contents = Contents.EMPTY;
      await (this.folder ?? (await this.scratch?.catch(() => undefined)))?.close();
    });
  }

  private checkOpen(): void {
    if (this.isClosed) throw new MillraceError("QUERY_WAS_CANCELLED", "The engine is closed");
  }

  private async load(folder: Folder): Promise<void> {
    const { contents, made } = contentsOf(folder.manifest, folder.files, this.contents);
    const isWhole = !folder.isReadOnly || filePartsOf(made).filter((part) => !part.pin()).length === 0;
    this.replace(contents);
    for (const part of made) part.release();
    // The writer may have merged a part away since it wrote this manifest. If not, a query will report the loss.
    if (!isWhole && (await folder.reload())) await this.load(folder);
  }

  private replace(next: Contents): void {
    const before = this.contents;
    this.contents = next;
    for (const part of partsOfChanged(next, before)) part.retain();
    for (const part of partsOfChanged(before, next)) part.release();
  }
}

/** The parts of those entries that `other` does not have. */
function partsOfChanged(contents: Contents, other: Contents): Part[] {
  const unchanged = new Set([...other.entries()].map(({ entry }) => entry));
  return [...contents.entries()].flatMap(({ entry }) => (unchanged.has(entry) ? [] : entry.parts));
}

/** One statement's hold on the tables that it reads. It sees one version of each. */
export class StoreLease {
  private readonly held = new Map<string, Entry>();

  constructor(readonly store: Store) {}

  find(name: FullName): Entry | undefined {
    const key = JSON.stringify([name.database, name.name]);
    if (this.held.has(key)) return this.held.get(key);
    const entry = this.store.contents.find(name);
    if (!entry) return undefined;
    for (const part of entry.parts) part.retain();
    this.held.set(key, entry);
    return entry;
  }

  /** Call it once no thread can be reading. */
  end(): void {
    for (const { parts } of this.held.values()) for (const part of parts) part.release();
    this.held.clear();
  }
}
