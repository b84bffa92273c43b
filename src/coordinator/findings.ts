// Files the bugs, ideas and questions in a verdict. Each is recognised if it is there already, so a replay adds nothing.

import { fileIdea } from "../backlog/ideas.ts";
import { fileQuestion } from "../backlog/questions.ts";
import { messageOf } from "../base/errors.ts";
import { mapStrings } from "../base/secrets.ts";
import { plain } from "../base/text.ts";
import type { Checkout } from "../landing/checkout.ts";
import { bugStory, isKnown, MOST_BUGS_A_RUN } from "../workflow/bugs.ts";
import type { Emit, EventOf } from "../workflow/event.ts";
import type { Findings } from "../workflow/progress.ts";
import type { RoleName } from "../workflow/role.ts";
import type { Story } from "../workflow/story.ts";
import type { LoopSettings } from "./settings.ts";

/** How the files of ideas and questions name the role that an entry came from. */
const SOURCES: Partial<Record<RoleName, string>> = {
  "fullstack-developer": "developer",
  debugger: "developer",
  "code-reviewer": "reviewer",
  "security-auditor": "reviewer",
  "qa-expert": "qa",
};

/** Files an agent's findings, with the story that they were found in. Under `bugs: triage`, no bug is worked on until a person says so. */
export async function fileFindings(
  parts: { checkout: Checkout; settings: LoopSettings; emit: Emit },
  story: Story,
  raw: Findings,
): Promise<void> {
  const { checkout, settings } = parts;
  const findings = mapStrings(raw, plain);
  const emit: Emit = (event) => parts.emit({ ...event, story: story.id, run: findings.run });
  await fileBugs(checkout, story, findings, emit, settings.config.bugs === "triage");
  await fileNotes(checkout, story, findings, emit).catch((error) => {
    // They are in the run's folder too, and not worth holding the story for.
    emit({ type: "notice", level: "warning", text: `Ideas or questions could not be filed: ${messageOf(error)}` });
  });
}

async function fileBugs(
  { backlog }: Checkout,
  story: Story,
  { role, bugs = [] }: Findings,
  emit: Emit,
  triage: boolean,
): Promise<void> {
  for (const source of ["sweep", "e2e"] as const) {
    const filed: EventOf<"bugs.filed">["bugs"] = [];
    for (const bug of bugs.slice(0, MOST_BUGS_A_RUN).filter((each) => (each.source ?? "sweep") === source)) {
      if (bug.title.trim() === "") continue;
      // Asked under the lock, since another story may be filing the same bug.
      const added = await backlog.addAll((now) => (isKnown(bug, now) ? [] : [bugStory(bug, role, story, { triage })]));
      filed.push(...added.map(({ id, title }) => ({ id, title, description: bug.notes ?? "" })));
    }
    if (filed.length > 0) emit({ type: "bugs.filed", source, bugs: filed });
  }
}

async function fileNotes(
  { agentFolder: folder }: Checkout,
  story: Story,
  findings: Findings,
  emit: Emit,
): Promise<void> {
  const { role } = findings;
  const source = SOURCES[role] ?? "orchestrator";

  const ideas: EventOf<"ideas.filed">["ideas"] = [];
  for (const idea of findings.ideas ?? []) {
    if (await fileIdea(folder, idea, source)) ideas.push({ title: idea.title, description: idea.description });
  }
  if (ideas.length > 0) emit({ type: "ideas.filed", role, ideas });

  const questions: EventOf<"questions.filed">["questions"] = [];
  for (const text of (findings.questions ?? []).filter((each) => each.trim() !== "")) {
    const id = await fileQuestion(folder, { text, story: story.id, source });
    if (id) questions.push({ id, text });
  }
  if (questions.length > 0) emit({ type: "questions.filed", role, questions });
}
