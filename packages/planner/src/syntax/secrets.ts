// The text may have any syntax error, so the lexer, which stops at the first, is of no use here.
const STRING = String.raw`'(?:[^'\\]|\\[^]|'')*'?`;
const URL_REST = /:\/\/(?:[^'\\\n]|\\.|'')*/g;
const NAMED_PASSWORD = new RegExp(String.raw`(password\s*=\s*)(${STRING})`, "gi");
const CALL = /\b(?:(remote(?:Secure)?)|headers)[`"]?(?:\s|\/\*[^*]*\*\/)*\(/gi;
const PIECE = String.raw`${STRING}|"(?:[^"\\]|\\[^])*"|\$(\w*)\$[^]*?\$\1\$|--.*|/\*[^]*?\*/|[^]`;
/** In `remote(address, db.table, user, password)`, or else before the user in its longer form. */
const COMMAS_BEFORE_PASSWORD = 3;

/**
 * Puts an asterisk for each character of what may be a credential, so that all else keeps its place: a URL's user,
 * password and query, the last arguments of `remote`, and all those of `headers`.
 */
export function withoutSecrets(sql: string): string {
  let text = "";
  for (const { index, 0: opening, 1: remote } of sql.matchAll(CALL)) {
    const start = index + opening.length;
    if (start > text.length)
      text += sql.slice(text.length, start) + hideArguments(sql, start, remote ? COMMAS_BEFORE_PASSWORD : 0);
  }
  return (text + sql.slice(text.length))
    .replace(NAMED_PASSWORD, (_, name: string, value: string) => name + hide(value))
    .replace(URL_REST, (url) => url.replace(/(?<=^:\/\/).*(?=@)|(?<=\?).*/g, stars));
}

/** The text from `start` to the call's closing parenthesis, with what follows that many commas hidden. */
function hideArguments(sql: string, start: number, shownCommas: number): string {
  const pieces = new RegExp(PIECE, "y");
  pieces.lastIndex = start;
  let text = "";
  let commas = 0;
  for (let depth = 0, piece = pieces.exec(sql)?.[0]; piece !== undefined; piece = pieces.exec(sql)?.[0]) {
    if (piece === "(") depth++;
    if (piece === ")" && depth-- === 0) break;
    text += commas < shownCommas || /^[\s,()=]$/.test(piece) ? piece : hide(piece);
    if (piece === "," && depth === 0) commas++;
  }
  return text;
}

/** A string keeps its quotes. */
function hide(piece: string): string {
  return /^'.*'$/s.test(piece) ? `'${stars(piece.slice(1, -1))}'` : stars(piece);
}

function stars(secret: string): string {
  return secret.replace(/[^\n]/g, "*");
}
