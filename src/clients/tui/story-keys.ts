// The part of the key table that acts on what is selected.

import { holdOn } from "../../workflow/hold.ts";
import type { Move } from "../../workflow/priority.ts";
import { queueOf } from "../../workflow/selection.ts";
import { hasLanded, isBlocked } from "../../workflow/story.ts";
import { consult, dropAdHocRun, fileAdHocRun, followUp } from "./actions/agents.ts";
import { openInbox } from "./actions/inbox.ts";
import { block, close, edit, openStoryMenu, reorder } from "./actions/manage.ts";
import { answer, goToIdeas, promote } from "./actions/notes.ts";
import { openFocused } from "./actions/pages.ts";
import { approveLanding, approvePlan, editPlan, forcePlan, revisePlan, skipPlan } from "./actions/plans.ts";
import { acceptProposal, dropProposal, propose, reviseProposal } from "./actions/proposals.ts";
import { openDiff } from "./actions/review.ts";
import {
  acceptStory,
  addStory,
  feedback,
  openEvidence,
  openWorktree,
  reopenStory,
  requireStory,
  revert,
  unblockStory,
} from "./actions/stories.ts";
import type { App } from "./app.ts";
import type { Binding } from "./binding.ts";
import type { Note } from "./notes.ts";
import {
  hidden,
  noAnswer,
  noChanges,
  noLoop,
  noPlan,
  noProposal,
  noStory,
  noStoryOrLoop,
  notAcceptable,
  nothingToApprove,
  storyCheck,
  takesNoFeedback,
} from "./objections.ts";
import {
  isWide,
  landingWaits,
  planWaits,
  type State,
  selectedNote,
  selectedProposal,
  selectedStory,
  stageOn,
} from "./state.ts";

const ON_A_PLAN = { applies: planWaits, disabled: noPlan };
const ON_A_PLAN_OR_LANDING = {
  applies: (state: State) => planWaits(state) || landingWaits(state),
  disabled: nothingToApprove,
};
const ON_A_PROPOSAL = { applies: selectedProposal, disabled: noProposal };
const hasChanges = (state: State) => (selectedStory(state)?.status ?? "todo") !== "todo" || !noChanges(state);
const pastPlanning = storyCheck(
  ({ id, status, isEpic }) => (isEpic || (status !== "todo" && status !== "in_progress")) && `${id} is past planning.`,
);
/** Makes a footer hint that is shown only on a page, so that a decision is offered where its subject can be read. */
const onPage = (word: string) => (state: State) => state.page && word;

function onNote(kind: Note["kind"]): Pick<Binding, "applies" | "disabled"> {
  const applies = (state: State) => selectedNote(state)?.kind === kind;
  return { applies, disabled: (state) => (applies(state) ? hidden(state) : `No ${kind} is selected.`) };
}

export const PLAN_KEYS: Binding[] = [
  {
    keys: ["A"],
    command: "approve",
    does: "Approve a plan or a landing",
    hint: onPage("approve"),
    ...ON_A_PLAN_OR_LANDING,
    run: (app) => (landingWaits(app.get()) ? approveLanding(app) : approvePlan(app)),
  },
  {
    keys: ["f"],
    command: "revise TEXT",
    does: "Ask for a change to it",
    hint: (state) => state.page && (landingWaits(state) ? "feedback" : "change"),
    ...ON_A_PLAN_OR_LANDING,
    run: (app, text) => (landingWaits(app.get()) ? feedback(app, text) : revisePlan(app, text)),
  },
  { keys: ["ctrl+e"], command: "edit", does: "Edit it in $EDITOR", hint: onPage("edit"), ...ON_A_PLAN, run: editPlan },
  {
    keys: [],
    command: "plan SOURCE",
    does: "Propose stories for an idea, a PRD or an issue",
    disabled: noLoop,
    run: propose,
  },
  {
    keys: ["A"],
    command: "accept",
    does: "Accept a proposal",
    hint: onPage("accept"),
    ...ON_A_PROPOSAL,
    run: acceptProposal,
  },
  {
    keys: ["f"],
    command: "revise TEXT",
    does: "Ask for a change to it",
    hint: onPage("change"),
    ...ON_A_PROPOSAL,
    run: reviseProposal,
  },
  { keys: ["D"], command: "drop", does: "Drop it", hint: onPage("drop"), ...ON_A_PROPOSAL, run: dropProposal },
];

export const STORY_KEYS: Binding[] = [
  {
    keys: ["A"],
    command: "accept",
    does: "Accept the story or epic",
    hint: "accept",
    disabled: notAcceptable,
    run: acceptStory,
  },
  {
    keys: ["f"],
    command: "feedback TEXT",
    does: "Give feedback for a rework",
    hint: (state) => !landingWaits(state) && "feedback",
    disabled: takesNoFeedback,
    run: feedback,
  },
  {
    keys: ["u"],
    command: "unblock ANSWER",
    does: "Answer and unblock a story",
    hint: "unblock",
    disabled: storyCheck((story, state) => {
      if (planWaits(state)) return `${story.id} waits for its plan to be approved. enter shows the plan.`;
      if (landingWaits(state)) return `${story.id} waits for your approval to land. enter shows it.`;
      return !isBlocked(story) && !holdOn(story, state.live.holds) && `${story.id} is not blocked.`;
    }),
    run: unblockStory,
  },
  {
    keys: ["u"],
    command: "answer TEXT",
    does: "Answer a question",
    hint: "answer",
    ...onNote("question"),
    run: answer,
  },
  {
    keys: ["p"],
    command: "promote",
    does: "Make a story of an idea",
    hint: "make a story",
    ...onNote("idea"),
    run: promote,
  },
  {
    keys: ["f"],
    command: "continue TEXT",
    does: "Follow up an ask",
    hint: "follow up",
    applies: ({ adHocRuns, selected = "" }) => adHocRuns.has(selected),
    disabled: (state) => noAnswer(state) || noLoop(state),
    run: followUp,
  },
  {
    keys: ["F"],
    command: "file TITLE",
    does: "File an ask's changes",
    hint: "file",
    disabled: (state) => noChanges(state) || hidden(state),
    run: fileAdHocRun,
  },
  {
    keys: ["D"],
    command: "drop",
    does: "Drop an ask or its changes",
    hint: "drop",
    disabled: noAnswer,
    run: dropAdHocRun,
  },
  {
    keys: ["enter"],
    command: "show",
    does: "Show details and evidence",
    hint: (state) => !state.page && (planWaits(state) || selectedProposal(state) ? "read the plan" : "details"),
    disabled: (state) =>
      !selectedNote(state) && !selectedStory(state) && !selectedProposal(state) && "No story is selected.",
    run: openFocused,
  },
  {
    keys: ["d"],
    command: "diff",
    does: "Show the diff",
    hint: (state) => (!state.page || state.page.kind === "details") && hasChanges(state) && "diff",
    disabled: (state) => (!state.selected || selectedNote(state)) && "No story is selected.",
    run: openDiff,
  },
  {
    keys: ["T"],
    command: "try",
    does: "Try its app or its code",
    hint: (state) => state.page?.kind === "details" && "try",
    disabled: storyCheck(({ id, status, isEpic }) => (isEpic || status === "todo") && `${id} has no code to try.`),
    run: (app) => app.suspend(() => app.host.tryStory(requireStory(app).id)),
  },
  {
    keys: ["M"],
    command: "menu",
    does: "Edit, move, close, add…",
    hint: ({ page }) => (!page || page.kind === "details") && "menu",
    disabled: hidden,
    run: (app) => openStoryMenu(app, MENU_KEYS),
  },
  {
    keys: ["i"],
    command: "inbox",
    does: "Go through the inbox",
    hint: ({ page }) => (page ? page.kind === "details" && "next" : "inbox"),
    disabled: ({ board }) => board.inbox.length === 0 && "Nothing waits for you.",
    run: openInbox,
  },
  {
    keys: ["I"],
    command: "ideas",
    does: "Go to the ideas",
    hint: (state) => !state.page && isWide(state) && selectedNote(state)?.kind !== "idea" && "ideas",
    disabled: ({ board }) => board.ideas.length === 0 && "No idea needs approval.",
    run: goToIdeas,
  },
];

const unlanded = storyCheck(({ id, status }) => hasLanded(status) && `${id} is at ${status}.`);
const notQueued = storyCheck((story) => !queueOf(story) && `${story.id} is in no queue.`);
const moving = (how: Move) => ({ keys: [], command: how, disabled: notQueued, run: (app: App) => reorder(app, how) });

/** The selected story's menu, in its order. Each is a command too, and some have a key that works without the menu. */
export const MENU_KEYS: Binding[] = [
  { keys: [], menu: "e", command: "edit", does: "Edit the story in $EDITOR", disabled: noStory, run: edit },
  { menu: "+", does: "Raise it in its queue", ...moving("raise") },
  { menu: "-", does: "Lower it", ...moving("lower") },
  { menu: "n", does: "Run it next", ...moving("next") },
  { keys: [], menu: "b", command: "block REASON", does: "Block it", disabled: unlanded, run: block },
  { keys: [], menu: "c", command: "close", does: "Close it without landing", disabled: unlanded, run: close },
  {
    keys: [],
    menu: "u",
    command: "reopen",
    does: "Reopen it",
    disabled: storyCheck(({ id, status }) => status !== "closed" && `${id} is not closed.`),
    run: reopenStory,
  },
  {
    keys: ["S"],
    menu: "S",
    command: "skip",
    does: "Skip to implementation",
    hint: (state) => state.page && planWaits(state) && "skip",
    disabled: pastPlanning,
    run: skipPlan,
  },
  {
    keys: ["P"],
    menu: "P",
    command: "full",
    does: "Force the full workflow",
    disabled: (state) => pastPlanning(state) || (planWaits(state) && "It has its plan already."),
    run: forcePlan,
  },
  {
    keys: ["O"],
    menu: "O",
    command: "open",
    does: "Open evidence in a browser",
    disabled: noStory,
    run: openEvidence,
  },
  {
    keys: ["o"],
    menu: "o",
    command: "worktree",
    does: "Open the story's worktree",
    hint: (state) => !state.page && state.live.state === "paused" && stageOn(state, state.selected) && "worktree",
    disabled: storyCheck(
      ({ id, status }) =>
        (status === "todo" || hasLanded(status)) &&
        `${id} has no worktree now. It has one from its first stage until it lands.`,
    ),
    run: openWorktree,
  },
  {
    keys: [],
    menu: "d",
    confirms: true,
    command: "debug TEXT",
    does: "Have the debugger look at the story",
    disabled: noStoryOrLoop,
    run: (app, text) => consult(app, "diagnose", text),
  },
  {
    keys: [],
    menu: "s",
    confirms: true,
    command: "audit TEXT",
    does: "Have the security auditor look at it",
    disabled: noStoryOrLoop,
    run: (app, text) => consult(app, "audit", text),
  },
  {
    keys: ["r"],
    menu: "r",
    command: "revert",
    does: "Revert a landed story",
    hint: ({ page }) => page?.kind === "details" && "revert",
    disabled: storyCheck(({ id, status }, state) => (hasLanded(status) ? noLoop(state) : `${id} has not landed.`)),
    run: revert,
  },
  { keys: [], menu: "a", command: "add TITLE", does: "Add a story", run: addStory },
];
