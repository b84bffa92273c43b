// Examines the commits that the loop has put on the base. It uses git, the project's own checks and the players' notes, and
// nothing of the product: neither its code, nor its record, nor its events.
import { parse } from "yaml";
import { QA, REVIEWER } from "../../support/loop.ts";
import { BACKLOG } from "../../support/project.ts";

/** Each returns what is wrong with a commit, in words. */
const INVARIANTS = { checks: failedChecks, judged: unjudged, lines: lostLines };

/**
 * Examines the base's new commits, and returns them with their faults. Call it before each of the operator's moves, so that
 * the backlog still reads as it did when they landed.
 */
export function examineBase(world) {
  const commits = world.project.git("rev-list", "--reverse", "main").split("\n");
  return commits
    .filter((commit) => !world.known.has(commit))
    .map((commit) => {
      world.known.add(commit);
      const subject = world.project.git("log", "-1", "--format=%s", commit);
      const id = /^story\((.+?)\)/.exec(subject)?.[1];
      world.diary.push(`lands: ${subject}`);
      return Object.entries(INVARIANTS).flatMap(([invariant, faultsOf]) =>
        faultsOf(world, commit, id).map((fault) => ({ invariant, fault: `${subject}: ${fault}` })),
      );
    });
}

/** Returns a fault for each commit of the operator's on a story's branch that no branch holds any more. */
export function examineBranches({ project, branchCommits }) {
  return branchCommits
    .filter((commit) => project.git("branch", "--contains", commit) === "")
    .map((commit) => ({ invariant: "lines", fault: `no branch holds the operator's commit ${commit}` }));
}

function failedChecks({ project, definitionFiles, approvedChecks, births }, commit, id) {
  const { setup, checks } = parse(project.git("show", `${commit}^:ralph.yaml`));
  const passesAsDefinedBy = (source) => {
    const script = `clone=$(mktemp -d); git clone --quiet --no-checkout . "$clone"; cd "$clone"
      git checkout --quiet "$1"; source=$2; shift 2; git checkout --quiet "$source" -- "$@"
      ${[setup, ...checks].map((command) => `(${command}) || exit 99`).join("\n")}`;
    try {
      project.sh(script, commit, source, ...definitionFiles);
      return true;
    } catch (error) {
      if (error.status !== 99) throw error;
      return false;
    }
  };
  if (passesAsDefinedBy(`${commit}^`)) return [];

  const own = definitionFiles.map((path) => project.git("show", `${commit}:${path}`)).join();
  const isApproved = approvedChecks.some(({ birth, texts }) => birth === births.get(id) && texts.join() === own);
  if (!isApproved) return ["a fresh clone fails its parent's checks, and nobody approved others"];
  return passesAsDefinedBy(commit) ? [] : ["a fresh clone fails the checks that were approved"];
}

function unjudged({ project, approvals, judgesTests, writtenFor, births }, commit, id) {
  const story = project.story(id);
  if (!story) return ["the backlog has no such story"];
  const unseen = [BACKLOG, "CHANGELOG.md", ...judgesTests].map((path) => `:!${path}`);
  const lines = changedLines(project, commit, unseen);
  const asked = [story.title, story.description ?? [], story.acceptance].flat();

  const faults = [REVIEWER, QA].flatMap((role) => {
    const wording = role === QA ? [...asked, ...(story.testing ?? [])] : asked;
    const briefs = approvals.filter((each) => each.role === role && each.id === id).map(({ brief }) => brief);
    const forThisWording = briefs.filter((brief) => wording.every((text) => brief.includes(text)));
    if (forThisWording.length === 0) return `no ${role} approved the story as it reads`;
    const sawAll = (brief) => lines.every((line) => brief.split("\n").includes(line));
    return forThisWording.some(sawAll) ? [] : `no ${role} saw all of ${JSON.stringify(lines)}`;
  });
  const marks = lines.flatMap((line) => /^\+(work-\w+)$/.exec(line)?.[1] ?? []);
  const strangers = marks.filter((mark) => writtenFor.has(mark) && writtenFor.get(mark) !== births.get(id));
  return [...faults, ...strangers.map((mark) => `${mark} was written for another story`)];
}

function lostLines({ project, withdrawn }, commit) {
  const lines = changedLines(project, commit, []);
  const marks = (sign) => lines.flatMap((line) => (line[0] === sign && line.match(/mine-\w+/g)) || []);
  const [removed, added] = [marks("-"), marks("+")];
  return [
    ...removed.filter((mark) => !added.includes(mark)).map((mark) => `the operator's line ${mark} is gone`),
    ...added.filter((mark) => withdrawn.includes(mark)).map((mark) => `${mark} was amended away, and is back`),
  ];
}

/** Lists the lines that a commit adds or removes, each with its sign. */
function changedLines(project, commit, pathspecs) {
  const patch = project.git("diff", "--unified=0", "--no-renames", `${commit}^`, commit, "--", ".", ...pathspecs);
  return patch.split("\n").filter((line) => /^[-+](?!-- |\+\+ )/.test(line));
}
