// The context loader's report: excerpts of code, each under a heading that begins with its file's path.

const HEADING = /^#{1,4} +[`*]*(?:\.\/)?([^\s`*:]+)/;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;

/** Leaves out the excerpts of `files`. A heading inside a code fence is part of an excerpt. */
export function withoutExcerptsOf(report: string, files: string[]): string {
  let fence = "";
  let isLeftOut = false;
  const lines = report.split("\n").filter((line) => {
    const path = fence ? undefined : HEADING.exec(line)?.[1];
    if (path !== undefined) isLeftOut = files.includes(path);
    const marks = FENCE.exec(line)?.[1];
    if (marks && !fence) fence = marks;
    else if (marks?.startsWith(fence) && line.trim() === marks) fence = "";
    return !isLeftOut;
  });
  return lines.join("\n").trim();
}
