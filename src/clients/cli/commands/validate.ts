import { EXIT, UserError } from "../../../base/errors.ts";
import { count, oneLine } from "../../../base/text.ts";
import { shownPath } from "../../../base/yaml/source.ts";
import { findRoot, type Place } from "../../../project/locate.ts";
import { loadRole } from "../../../project/roles.ts";
import { ROLE_NAMES } from "../../../workflow/role.ts";
import type { CliCommand } from "../invocation.ts";
import { openProjectFiles } from "../project-files.ts";

export const run: CliCommand = async (place) => {
  const root = findRoot(place);
  const roles = ROLE_NAMES.map((name) => () => loadRole(root, name));
  const faults = [() => reviewBacklog(place), ...roles].flatMap(faultOf);
  if (faults.length > 0) throw new UserError(faults.join("\n"));
  return EXIT.ok;
};

function reviewBacklog(place: Place): void {
  const { file } = openProjectFiles(place);
  const { stories, archived } = file.read();
  for (const warning of file.warnings()) console.log(oneLine(warning));
  const sizes = [
    count(stories.length, "story", "stories"),
    ...(archived.size > 0 ? [`${archived.size} archived`] : []),
  ];
  console.log(oneLine(`${shownPath(file.path)} is valid: ${sizes.join(", ")}.`));
}

function faultOf(check: () => unknown): string[] {
  try {
    check();
    return [];
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
}
