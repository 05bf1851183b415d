import { closeSync, fstat, openSync, read } from "node:fs";
import { promisify } from "node:util";
import { crc32 } from "node:zlib";
import { MillraceError } from "@millrace/chunk";
import { fileError, GranularFile, quoted } from "@millrace/formats/internal";
import type { PartFiles } from "../folder/part-files.js";
import { Part } from "../tables/part.js";
import type { Partition } from "./partition.js";

/** Where a part stands in its table's history. Each insert's part gets the next block, and a merged one spans several. */
export interface Lineage {
  readonly firstBlock: number;
  readonly lastBlock: number;
  /** How many merges its oldest rows have been through. */
  readonly level: number;
}

export interface WrittenPart extends Partition {
  readonly file: string;
  readonly rows: number;
  readonly bytes: number;
  /** The tail is all that follows the last page, and so has no checksum in Parquet. */
  readonly tailBytes: number;
  readonly tailCrc32: number;
}

export interface PartRecord extends WrittenPart, Lineage {}

/** Sorted rows of one partition, in a Parquet file. */
export class FilePart extends Part {
  /** Zeros until the commit that adds it to a table. */
  lineage: Lineage = { firstBlock: 0, lastBlock: 0, level: 0 };
  isBeingMerged = false;
  /** Set if the file is another process's, which may delete it at any time. */
  private descriptor: number | undefined;
  private opening: Promise<GranularFile> | undefined;

  constructor(
    private readonly files: PartFiles,
    readonly written: WrittenPart,
  ) {
    super();
  }

  get rows(): number {
    return this.written.rows;
  }

  get bytes(): number {
    return this.written.bytes;
  }

  get path(): string {
    return this.files.pathOf(this.written.file);
  }

  get name(): string {
    const { firstBlock, lastBlock, level } = this.lineage;
    return [this.written.partitionId, firstBlock, lastBlock, level].join("_");
  }

  get record(): PartRecord {
    return { ...this.written, ...this.lineage };
  }

  /** Keeps it, and keeps other merges from choosing it, until `endMerge`. */
  claimForMerge(): void {
    this.isBeingMerged = true;
    this.retain();
  }

  endMerge(): void {
    this.isBeingMerged = false;
    this.release();
  }

  /** Holds the file open, so that it stays readable if it is deleted. Tells whether it was there. */
  pin(): boolean {
    try {
      this.descriptor ??= openSync(this.path, "r");
      return true;
    } catch {
      return false;
    }
  }

  /** Reads and checks its metadata, once. */
  open(): Promise<GranularFile> {
    this.opening ??= this.load().catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }

  protected discard(): void {
    if (this.descriptor === undefined) this.files.remove(this.written.file);
    else closeSync(this.descriptor);
  }

  private async load(): Promise<GranularFile> {
    const { path, descriptor, written } = this;
    const { size, tail } = await this.readTail().catch((error: unknown) => {
      throw fileError(path, error);
    });
    const damaged = (problem: string): MillraceError =>
      new MillraceError("CORRUPTED_DATA", `The part ${this.name} in ${quoted(path)} is damaged: ${problem}`);
    if (size !== written.bytes) throw damaged(`it has ${size} bytes, and should have ${written.bytes}`);
    if (crc32(tail) !== written.tailCrc32) throw damaged("its metadata fails its checksum");
    return GranularFile.parse({ path, descriptor }, size, tail);
  }

  private async readTail(): Promise<{ size: number; tail: Buffer }> {
    const { bytes, tailBytes } = this.written;
    const descriptor = this.descriptor ?? openSync(this.path, "r");
    try {
      const tail = Buffer.alloc(tailBytes);
      await promisify(read)(descriptor, tail, 0, tailBytes, bytes - tailBytes);
      return { size: (await promisify(fstat)(descriptor)).size, tail };
    } finally {
      if (descriptor !== this.descriptor) closeSync(descriptor);
    }
  }
}

export function filePartsOf(parts: readonly Part[]): FilePart[] {
  return parts.filter((part) => part instanceof FilePart);
}
