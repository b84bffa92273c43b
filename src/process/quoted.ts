/** A word in single quotes, so that a shell acts on nothing in it. */
export function quoted(word: string): string {
  if (word.includes("\0")) throw new Error(`A command's argument cannot hold a NUL byte: ${JSON.stringify(word)}`);
  return `'${word.replaceAll("'", "'\\''")}'`;
}
