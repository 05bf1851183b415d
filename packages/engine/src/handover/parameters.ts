import { typeName } from "@millrace/chunk";
import { datumConverter, withNullable } from "@millrace/chunk/internal";
import { errorAt, type Outline, type Placeholder, quotedName } from "@millrace/planner/internal";
import { knownType, textLiteral, valueText } from "@millrace/storage/internal";
import type { Request } from "../session.js";

const NULL_TEXT = "\\N";

/** The statement with a typed literal for each parameter, which servers too old for parameters take as well. */
export function textToSend({ sql, options: { params = {} } }: Request, { keyword, pieces }: Outline): string {
  const fill = (parameter: Placeholder): string => {
    const { name, type, span, isSetting } = parameter;
    const given = Object.hasOwn(params, name) ? params[name] : undefined;
    // A view keeps its parameters.
    if (given === undefined && keyword === "CREATE") return sql.slice(span.start, span.end);
    if (given === undefined) throw errorAt(sql, span, "UNKNOWN_QUERY_PARAMETER", `The parameter ${name} has no value`);
    const text = isSetting ? settingText(String(given)) : parameterText(given, type);
    if (text !== undefined) return ` ${text} `;
    throw errorAt(sql, span, "BAD_QUERY_PARAMETER", `The value of the parameter ${name} is not a valid ${type}`);
  };
  return pieces.map((piece) => (typeof piece === "string" ? piece : fill(piece))).join("");
}

/** Old servers take no number in quotes. */
function settingText(value: string): string {
  return /^\d+(\.\d+)?$/.test(value) ? value : textLiteral(value);
}

function parameterText(given: unknown, spelled: string): string | undefined {
  if (spelled === "Identifier") return typeof given === "string" && given !== "" ? quotedName(given) : undefined;
  const type = knownType(spelled);
  const typed = (text: string): string => `CAST(${text} AS ${spelled})`;
  if (typeof given === "string") {
    if (!type?.nullable || type.kind === "String") return typed(textLiteral(given));
    // A cast to a Nullable type would turn a mistake into NULL.
    return typed(
      given === NULL_TEXT ? "NULL" : `CAST(${textLiteral(given)} AS ${typeName(withNullable(type, false))})`,
    );
  }
  const value = type && datumConverter(type)(given);
  return type && value !== undefined ? typed(valueText(value, type)) : undefined;
}
