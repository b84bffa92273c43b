// The project's governing documents, as every agent's system prompt gives them.

export interface GoverningDoc {
  /** From the root of the checkout. */
  path: string;
  /** What the prompt calls it. By default, its file's name. */
  name?: string;
  /** One sentence on what it overrides. */
  authority?: string;
  /** Whether it is here only because another document names it with `@path`. */
  isImport?: boolean;
  /** Absent if the file is too long to include. */
  text?: string;
}

const PROCESS =
  "On process, your role and brief override them all: where a document says to pick work, set a status, edit the backlog or changelog, commit or merge, leave that to the loop.";

/**
 * Writes the documents out for a system prompt. `locate` says where an agent can read one that is too long.
 * Nothing in the text differs between stories, so that providers can cache it.
 */
export function governingText(docs: GoverningDoc[], locate: (path: string) => string): string {
  if (docs.length === 0) return "";
  const rules = [...docs.flatMap(({ authority }) => authority ?? []), PROCESS].map((rule) => `- ${rule}`).join("\n");
  const quoted = docs.map((doc) => quotedDoc(doc, locate));
  return [`# The project's governing documents\n\nFollow them. Where they conflict:\n${rules}`, ...quoted].join("\n\n");
}

/** One document as a prompt holds it. An import that is too long is read from the worktree, under the usual rules. */
export function quotedDoc({ path, name, text, isImport }: GoverningDoc, locate: (path: string) => string): string {
  const content =
    text ?? `Too long to include. Read the parts that bear on your work from ${isImport ? path : locate(path)}`;
  return `<document name="${name ?? path.split("/").at(-1)}">\n${content}\n</document>`;
}
