const STYLES = { accent: 36, error: 31, faint: 2 } as const;

/** Whether the stream is a terminal that obeys escape sequences. */
export function isCapableTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

export function paint(stream: NodeJS.WriteStream, style: keyof typeof STYLES, text: string): string {
  return isCapableTerminal(stream) && !process.env.NO_COLOR ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}
