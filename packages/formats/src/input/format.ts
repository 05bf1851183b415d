// Which formats can be read, and how the others are known, so that none is misread as text.
import { MillraceError } from "@millrace/chunk";
import { nearestName, notImplemented } from "@millrace/chunk/internal";
import { formatExtension } from "./compressed/compression.js";
import { quoted } from "./file-errors.js";
import type { InputFile } from "./input-file.js";

export interface TextFormat {
  readonly name: string;
  readonly family: "CSV" | "TSV";
  readonly hasNames: boolean;
  readonly hasTypes: boolean;
}

export const TEXT_FORMATS: readonly TextFormat[] = ["CSV", "TSV", "TabSeparated"].flatMap((base) =>
  ["", "WithNames", "WithNamesAndTypes"].map((suffix, headingLines) => ({
    name: base + suffix,
    family: base === "CSV" ? "CSV" : "TSV",
    hasNames: headingLines > 0,
    hasTypes: headingLines > 1,
  })),
);

const UNSUPPORTED_NAMES =
  /^(JSON|ORC|Avro|RowBinary|RawBLOB|Regexp|Template|CustomSeparated|TSKV|Protobuf|MsgPack|Npy|Raw$|(TSV|TabSeparated)Raw|\w+WithNamesAndTypes$)/i;

const MAGIC_BYTES = 16;

interface Unsupported {
  readonly feature: string;
  readonly extensions: readonly string[];
  /** The first bytes, in hexadecimal. */
  readonly magic?: RegExp;
}

const UNSUPPORTED: readonly Unsupported[] = [
  { feature: "compressing a file twice", extensions: [], magic: /^(1f8b08|28b52ffd)/ },
  { feature: "xz compression", extensions: [".xz", ".lzma"], magic: /^fd377a585a00/ },
  { feature: "bzip2 compression", extensions: [".bz2"], magic: /^425a683.314159/ },
  { feature: "lz4 compression", extensions: [".lz4"], magic: /^04224d18/ },
  { feature: "brotli compression", extensions: [".br"] },
  { feature: "snappy compression", extensions: [".snappy", ".sz"], magic: /^ff060000/ },
  { feature: "a spreadsheet", extensions: [".xlsx", ".xls", ".ods"], magic: /^d0cf11e0/ },
  { feature: "an archive or a workbook", extensions: [".zip", ".tar", ".tgz", ".7z"], magic: /^(504b0304|377abcaf)/ },
  { feature: "the ORC format", extensions: [".orc"] },
  { feature: "the Avro format", extensions: [".avro"], magic: /^4f626a01/ },
  { feature: "an SQLite database", extensions: [".sqlite"], magic: /^53514c69746520666f726d6174203300/ },
  { feature: "a PDF document", extensions: [".pdf"], magic: /^255044462d/ },
  { feature: "UTF-32", extensions: [], magic: /^(fffe0000|0000feff)/ },
];

/** The format of this name, in any case. `auto` asks for detection, and gives nothing. */
export function formatNamed(name: string): TextFormat | undefined {
  if (name === "auto") return undefined;
  const format = TEXT_FORMATS.find((known) => known.name.toLowerCase() === name.toLowerCase());
  if (format) return format;
  if (UNSUPPORTED_NAMES.test(name)) throw notImplemented(`Reading the format ${quoted(name)}`);
  const nearest = nearestName(
    name,
    TEXT_FORMATS.map((known) => known.name),
  );
  throw new MillraceError(
    "UNKNOWN_FORMAT",
    `Unknown format ${quoted(name)}${nearest ? `. Did you mean ${nearest}?` : ""}`,
  );
}

/** A named format outweighs the file's extension, but not its first bytes. */
export function refuseOtherFormats(path: string, head: Buffer, format: TextFormat | undefined): void {
  const extension = formatExtension(path);
  let feature = featureByMagic(head);
  if (!format) {
    feature ??= UNSUPPORTED.find(({ extensions }) => extensions.includes(extension))?.feature;
    const start = head.toString().trimStart();
    if (/^<(\?xml|!doctype|html)/i.test(start)) feature ??= "XML or HTML";
  }
  if (feature) throw notImplemented(`Cannot read ${quoted(path)}: ${feature}`);
}

/** For a reader that is already chosen, and must not take a compressed or binary file for text. */
export async function refuseOtherMagic(input: InputFile): Promise<void> {
  const feature = featureByMagic(await input.bytes(0, MAGIC_BYTES));
  if (feature) throw notImplemented(`Cannot read ${quoted(input.path)}: ${feature}`);
}

function featureByMagic(head: Buffer): string | undefined {
  const hex = head.toString("hex", 0, MAGIC_BYTES);
  return UNSUPPORTED.find(({ magic }) => magic?.test(hex))?.feature;
}

export function hasTsvExtension(path: string): boolean {
  return [".tsv", ".tab"].includes(formatExtension(path));
}
