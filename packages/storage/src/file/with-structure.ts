import type { Header } from "@millrace/chunk";
import { sameHeader } from "@millrace/chunk/internal";
import { conformColumn, type FileScan } from "@millrace/formats/internal";
import { column } from "@millrace/functions/internal";
import { addExpression } from "@millrace/processors/internal";

/** Gives a scan the columns of a structure, matched by name, if its format declares others and did not do so itself. */
export function withStructure(scan: FileScan, structure: Header | undefined): FileScan {
  if (!structure || sameHeader(scan.header, structure)) return scan;
  return {
    header: structure,
    maxRows: scan.maxRows,
    estimatedRows: scan.estimatedRows,
    textBytes: scan.textBytes,
    read(request) {
      const columns: number[] = [];
      const outputs = request.columns.map((wanted) => {
        const field = structure[wanted]!;
        const position = scan.header.findIndex(({ name }) => name === field.name);
        const stored = position < 0 ? undefined : column(columns.push(position) - 1, scan.header[position]!.type);
        return { name: field.name, expr: conformColumn(field, stored) };
      });
      return addExpression(
        scan.read({ ...request, columns, filter: undefined, top: undefined, nullsOnly: undefined }),
        outputs,
      );
    },
  };
}
