// Reads a patch into the files, hunks and numbered lines that a review moves through.

/** A line of code in a patch. A removed one has the number that it had. */
export interface CodeLine {
  path: string;
  sign: "+" | "-" | " ";
  number: number;
  code: string;
}

export interface Hunk {
  header: string;
  lines: CodeLine[];
}

export interface ChangedFile {
  path: string;
  /** What its lines do not show, such as "new" or "binary". */
  notes: string[];
  hunks: Hunk[];
  added: number;
  removed: number;
}

const NOTES: [RegExp, string][] = [
  [/^new file mode 100755/, "new, executable"],
  [/^new file mode 120000/, "new link"],
  [/^new file mode/, "new"],
  [/^deleted file mode/, "deleted"],
  [/^new mode (\d+)/, "mode $1"],
  [/^(?:rename|copy) from (.*)/, "was $1"],
  [/^Binary files/, "binary"],
  [/^\\ /, "no final line break on one side"],
];

/** The files of a git patch. If it spans several landed commits, each file's notes name its commit. */
export function filesIn(patch: string): ChangedFile[] {
  const files: ChangedFile[] = [];
  const namesCommits = patch.includes("\ncommit ");
  let [commit, before, after] = ["", 0, 0];
  for (const text of patch.replace(/\n$/, "").split("\n")) {
    const file = files.at(-1);
    const hunk = file?.hunks.at(-1);
    const sign = text.charAt(0) || " ";
    if (text.startsWith("commit ")) commit = text.slice(7, 14);
    else if (text.startsWith("diff --git "))
      files.push({ path: pathIn(text), notes: namesCommits ? [`in ${commit}`] : [], hunks: [], added: 0, removed: 0 });
    else if (!file) continue;
    else if (text.startsWith("@@")) {
      [before = 0, after = 0] = [/-(\d+)/, /\+(\d+)/].map((start) => Number(start.exec(text)?.[1]));
      file.hunks.push({ header: text, lines: [] });
    } else if (hunk && (sign === "+" || sign === "-" || sign === " ")) {
      hunk.lines.push({ path: file.path, sign, number: sign === "-" ? before : after, code: text.slice(1) });
      if (sign !== "+") before++;
      if (sign !== "-") after++;
      if (sign === "+") file.added++;
      if (sign === "-") file.removed++;
    } else {
      file.path = /^(?:rename|copy) to "?(.*?)"?$/.exec(text)?.[1] ?? file.path;
      const note = noteOn(text);
      if (note && !file.notes.includes(note)) file.notes.push(note);
    }
  }
  return files;
}

/** What a line of a file's header says, in a word or two. */
function noteOn(line: string): string | undefined {
  const [pattern, words = ""] = NOTES.find(([each]) => each.test(line)) ?? [];
  return pattern?.exec(line)?.[0].replace(pattern, words);
}

/** The path in a file's first line, which gives it twice unless the file was renamed. It may hold spaces. */
function pathIn(header: string): string {
  const both = header.slice("diff --git ".length);
  return both.slice(0, Math.floor(both.length / 2)).replace(/^"?a\/|"$/g, "");
}
