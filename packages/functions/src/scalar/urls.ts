// Like ClickHouse's, these look for delimiters and do not check that the text is a URL.
import { type Datum, dataType, type Scalar } from "@millrace/chunk/internal";
import { partsOf } from "../expression/datum.js";
import { checkTypes } from "../signature.js";
import type { ScalarFunction } from "./definition.js";
import { onText } from "./text/byte-strings.js";
import { isStrings, STRINGS, toNested } from "./text/pieces.js";
import { isString } from "./text/views.js";

/** Second-level labels under which names are registered, as in `example.co.uk`. */
const REGISTRY_LABELS = new Set(["com", "net", "org", "co", "biz", "gov", "mil", "edu"]);

/** The host, which must have a dot inside it, and the text that follows. */
function splitAtHost(url: string): readonly [host: string, rest: string] {
  const [whole, authority = ""] = /^(?:(?:[a-z\d.+-]{1,15}:)?\/\/)?([^:/?#]*)/i.exec(url)!;
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  const isValid = host.includes(".") && !host.endsWith(".") && !/[ \t<>%{}|\\^~[\];=&]/.test(authority);
  return isValid ? [host, url.slice(whole.length)] : ["", ""];
}

function domain(url: string): string {
  return splitAtHost(url)[0];
}

function domainWithoutWww(url: string): string {
  return domain(url).replace(/^www\./, "");
}

function topLevelDomain(url: string): string {
  const label = domain(url).split(".").at(-1)!;
  return /^\d/.test(label) ? "" : label;
}

/** The host's labels from the first significant one on. */
function significantLabels(url: string): string[] {
  const labels = domainWithoutWww(url).split(".");
  return labels.slice(labels.length > 2 && REGISTRY_LABELS.has(labels.at(-2)!) ? -3 : -2);
}

function port(url: string, fallback: Scalar = 0): Scalar {
  const digits = /^:(\d+)(?:[/?#]|$)/.exec(splitAtHost(url)[1])?.[1];
  return digits !== undefined && Number(digits) <= 0xffff ? Number(digits) : Number(fallback);
}

function pathFull(url: string): string {
  const slash = url.indexOf("/");
  const start = url[slash + 1] === "/" ? url.indexOf("/", slash + 2) : slash;
  return start < 0 ? "" : url.slice(start);
}

function cutWww(url: string): string {
  return url.replace(/^((?:[a-z\d+.-]*:)?\/\/(?:[^/?#@:]*@)?)www\./i, "$1");
}

/** Where `name=value` starts and ends. */
function findParameter(url: string, name: string): readonly [start: number, end: number] | undefined {
  const first = url.search(/[?#]/);
  for (let at = first; at >= 0; ) {
    at = url.indexOf(`${name}=`, at + 1);
    if (at < 0 || !"?#&".includes(url[at - 1]!)) continue;
    const length = url.slice(at).search(/[&#]|$/);
    return [at, at + length];
  }
  return undefined;
}

function extractParameter(url: string, name: Scalar): string {
  const found = findParameter(url, String(name));
  return found ? url.slice(found[0] + String(name).length + 1, found[1]) : "";
}

function cutParameter(url: string, name: Datum): string {
  const found = findParameter(url, String(name));
  if (!found) return url;
  const [before, after] = [url.slice(0, found[0]), url.slice(found[1])];
  return after.startsWith("&") ? before + after.slice(1) : before.replace(/&$/, "") + after;
}

function cutParameters(url: string, names: Datum): string {
  return (typeof names === "string" ? [names] : partsOf(names)).reduce<string>(cutParameter, url);
}

/** Each `name=value` or lone name after the first `?` or `#`. As in ClickHouse, a lone one at the end is left out. */
function parametersOf(url: string): string[] {
  const start = url.search(/[?#]/);
  if (start < 0) return [];
  const parameters = url.slice(start + 1).split(/[&#]/);
  if (!parameters.at(-1)!.includes("=")) parameters.pop();
  return parameters.map((parameter) => parameter.replace(/^[^=]*\?/s, ""));
}

function listing(name: string, list: (url: string) => string[]): ScalarFunction {
  return toNested({ name, arity: 1 }, (args) => {
    checkTypes(name, args, isString);
    return { type: STRINGS, values: ([url]) => list(String(url)) };
  });
}

function encode(text: string): string {
  return text.replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
}

function decode(text: string): string {
  return text.replace(/%([\da-f]{2})/gi, (_, digits: string) => String.fromCharCode(Number.parseInt(digits, 16)));
}

const OF_ONE_URL: Readonly<Record<string, (url: string) => string>> = {
  protocol: (url) => /^([a-z][a-z\d+.-]*):.{3}/is.exec(url)?.[1] ?? "",
  domain,
  domainWithoutWWW: domainWithoutWww,
  topLevelDomain,
  firstSignificantSubdomain: (url) => significantLabels(url)[0]!,
  cutToFirstSignificantSubdomain: (url) => significantLabels(url).join("."),
  path: (url) => pathFull(url).replace(/[?#].*/s, ""),
  pathFull,
  queryString: (url) => /\?([^#]*)/.exec(url)?.[1] ?? "",
  fragment: (url) => /#(.*)/s.exec(url)?.[1] ?? "",
  cutWWW: cutWww,
  cutQueryString: (url) => url.replace(/\?[^#]*/, ""),
  cutFragment: (url) => url.replace(/#.*/s, ""),
  cutQueryStringAndFragment: (url) => url.replace(url.includes("?") ? /\?.*/s : /#.*/s, ""),
  encodeURLComponent: encode,
  encodeURLFormComponent: (text) => encode(text).replaceAll("%20", "+"),
  decodeURLComponent: decode,
  decodeURLFormComponent: (text) => decode(text.replaceAll("+", " ")),
};

export const URL_FUNCTIONS: readonly ScalarFunction[] = [
  ...Object.entries(OF_ONE_URL).map(([name, compute]) => onText({ name, arity: 1 }, compute)),
  onText(
    { name: "port", arity: [1, 2], takes: [isString, ({ kind }) => kind === "UInt16"], gives: dataType("UInt16") },
    port,
  ),
  onText({ name: "extractURLParameter", arity: 2 }, extractParameter),
  onText(
    {
      name: "cutURLParameter",
      arity: 2,
      alsoTakes: isStrings,
      takes: [isString, (type) => isString(type) || isStrings(type)],
    },
    cutParameters,
  ),
  listing("extractURLParameters", parametersOf),
  listing("extractURLParameterNames", (url) => parametersOf(url).map((parameter) => parameter.split("=", 1)[0]!)),
];
