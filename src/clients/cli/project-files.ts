import type { BacklogFile } from "../../backlog/file.ts";
import { openBacklog } from "../../backlog/open.ts";
import { openProject, type Place } from "../../project/locate.ts";
import type { Project } from "../../project/project.ts";
import { type RecordPaths, recordPaths } from "../../record/paths.ts";

/** Opens what a command on stories needs: the project, its backlog's file, and the paths of its record. */
export function openProjectFiles(place: Place): { project: Project; file: BacklogFile; paths: RecordPaths } {
  const project = openProject(place);
  return { project, file: openBacklog(project, process.env), paths: recordPaths(project.root) };
}
