import type { Field } from "@millrace/chunk";
import type { FileScan, ScanRequest } from "@millrace/formats";
import { column, constant } from "@millrace/functions";
import { concat, Pipe } from "@millrace/graph";
import type { Table } from "@millrace/planner";
import { addExpression } from "@millrace/processors";
import { commonHeader, type OpenedFile, widen } from "./common-header.js";
import { nameColumns, type PathColumn, partitionColumns } from "./path-columns.js";

/** With very many files, each gets fewer streams than there are threads. */
const MAX_SOURCES = 4096;

/** One or more files as one table, with the columns that come from their paths. */
export class FilesTable implements Table, FileScan {
  readonly stepName = "ReadFromFile";
  readonly header: readonly Field[];
  readonly virtualColumns: readonly Field[];
  readonly maxRows: number | undefined;
  readonly mayLackColumns: boolean;
  private readonly stored: readonly Field[];
  /** Their positions follow those of the stored columns. */
  private readonly ofPath: readonly PathColumn[];

  constructor(
    private readonly files: readonly OpenedFile[],
    readsPartitions: boolean,
  ) {
    const paths = files.map(({ path }) => path);
    this.stored = files.length === 1 ? files[0]!.header : commonHeader(files);
    const partitions = without(readsPartitions ? partitionColumns(paths) : [], this.stored);
    this.header = [...this.stored, ...partitions.map(fieldOf)];
    const names = without(nameColumns(paths), this.header);
    this.virtualColumns = names.map(fieldOf);
    this.ofPath = [...partitions, ...names];
    const isBounded = files.every(({ maxRows }) => maxRows !== undefined);
    this.maxRows = isBounded ? files.reduce((sum, { maxRows = 0 }) => sum + maxRows, 0) : undefined;
    this.mayLackColumns = files.some(({ mayLackColumns }) => mayLackColumns);
  }

  read(request: ScanRequest): Pipe {
    const { files } = this;
    if (files.length === 1) return this.readFile(0, request);
    const streams = Math.min(request.streams, Math.ceil(MAX_SOURCES / files.length));
    let firstStream = 0;
    const pipes = files.map((_, index) => {
      const pipe = this.readFile(index, { ...request, streams, firstStream });
      firstStream += pipe.streams;
      return pipe;
    });
    if (request.isSequenced) return Pipe.unite(pipes.map((pipe) => pipe.mergeInOrder())).concat();
    return deal(Pipe.unite(pipes), request.streams);
  }

  private readFile(index: number, request: ScanRequest): Pipe {
    const { files, stored, ofPath } = this;
    const file = files[index]!;
    const positions = new Map(file.header.map(({ name }, position) => [name, position]));
    for (const name of file.blankColumns ?? []) positions.delete(name);

    const columns: number[] = [];
    const outputs = request.columns.map((wanted) => {
      const field = stored[wanted];
      if (!field) {
        const { name, type, values } = ofPath[wanted - stored.length]!;
        return { name, expr: constant(values[index]!, type) };
      }
      const { name, type } = field;
      const position = files.length === 1 ? wanted : positions.get(name);
      if (position === undefined) return { name, expr: constant(null, type) };
      return { name, expr: widen(column(columns.push(position) - 1, file.header[position]!.type), type) };
    });
    // The filter is about the table's columns, so it applies to the file's only where they are the same.
    if (outputs.every(({ expr }) => expr.kind === "column")) return file.read({ ...request, columns });
    return addExpression(file.read({ ...request, columns, filter: undefined }), outputs);
  }
}

/** Deals the streams out to a few that take theirs in turn, so that only a few files are being read at once. */
function deal(pipe: Pipe, streams: number): Pipe {
  if (pipe.streams <= streams) return pipe;
  return Pipe.join([pipe], (add, [open]) => ({
    main: Array.from({ length: streams }, (_, hand) => {
      const inputs = open!.main.filter((_, index) => index % streams === hand);
      return add(concat(pipe.header, inputs.length), inputs)[0]!;
    }),
  }));
}

function fieldOf({ name, type }: Field): Field {
  return { name, type };
}

function without(columns: readonly PathColumn[], taken: readonly Field[]): PathColumn[] {
  return columns.filter((it) => !taken.some(({ name }) => name === it.name));
}
