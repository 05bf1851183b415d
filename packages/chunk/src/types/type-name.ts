import type { DataType } from "./data-type.js";
import { quoteEntry } from "./enums.js";

/** The type as ClickHouse spells it, such as `Nullable(DateTime64(3, 'UTC'))`. */
export function typeName(type: DataType): string {
  const parameters = parametersOf(type);
  const name = parameters.length > 0 || type.kind === "Tuple" ? `${type.kind}(${parameters.join(", ")})` : type.kind;
  const inner = type.nullable ? `Nullable(${name})` : name;
  return type.lowCardinality ? `LowCardinality(${inner})` : inner;
}

function parametersOf(type: DataType): (string | number)[] {
  switch (type.kind) {
    case "DateTime":
    case "DateTime64":
      return [...("scale" in type ? [type.scale] : []), ...(type.timeZone ? [`'${type.timeZone}'`] : [])];
    case "FixedString":
      return [type.length];
    case "Enum8":
    case "Enum16":
      return type.entries.map(([name, value]) => `${quoteEntry(name)} = ${value}`);
    case "Decimal":
      return [type.precision, type.scale];
    case "Array":
      return [typeName(type.element)];
    case "Map":
      return [typeName(type.key), typeName(type.value)];
    case "Tuple":
      return type.elements.map((element, i) => (type.names ? `${quoteName(type.names[i]!)} ` : "") + typeName(element));
    default:
      return [];
  }
}

function quoteName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replace(/[`\\]/g, "\\$&")}\``;
}

export function sameType(a: DataType, b: DataType): boolean {
  return a === b || typeName(a) === typeName(b);
}
