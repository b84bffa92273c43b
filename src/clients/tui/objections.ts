// Checks for the key table's `disabled`. Each returns the reason why a key cannot be used now, or nothing if it can.
import type { Story } from "../../workflow/story.ts";
import {
  agentAtWork,
  isDown,
  landingWaits,
  planWaits,
  type State,
  selectedProposal,
  selectedStory,
  stageOn,
  streamOf,
} from "./state.ts";

const CLOSE_PAGE = "Close this page first, with esc.";

// The loop and its agents

export const noLoop = (state: State) => isDown(state) && "The loop is not running; R restarts it.";
export const noAsk = ({ shown }: State) => !shown && "No approval is waiting.";
export const noWork = ({ atWork }: State) => atWork.length === 0 && "No story is at work.";
export const whichOne = ({ atWork, selected = "" }: State) =>
  atWork.length > 1 && !atWork.includes(selected) && "Several are at work. Show the one you mean first, with w.";
export const noAgent = (state: State) => whichOne(state) || (!agentAtWork(state) && "No agent is running.");

// What is on the screen

/** Objects while a page about something else hides what is selected. */
export const hidden = ({ page }: State) => page && page.kind !== "details" && page.kind !== "diff" && CLOSE_PAGE;
export const notOnBoard = ({ page }: State) => page && page.kind !== "details" && CLOSE_PAGE;
export const noSearch = ({ search }: State) => !search && "Nothing has been searched for.";
export const noStream = (state: State) => !streamOf(state) && "This story has no output yet.";
export const noCalls = (state: State) => noStream(state) || (state.page && CLOSE_PAGE);

// The selected ask or proposal

export const noChanges = ({ live, selected }: State) =>
  !live.errands.some(({ id }) => id === selected) && "Select an ask that changed files.";
export const noProposal = (state: State) =>
  selectedProposal(state) ? noLoop(state) || notOnBoard(state) : "No proposal is selected.";

export function noAnswer(state: State) {
  const { adHocRuns, selected = "" } = state;
  const isAnswered = adHocRuns.has(selected) && !stageOn(state, selected) && !selectedProposal(state);
  return isAnswered ? hidden(state) : "Select an ask that is answered.";
}

// The selected story

/** Makes a check that passes if a story is selected, no page hides it, and `objection` has nothing against it. */
export const storyCheck = (objection: (story: Story, state: State) => string | false) => (state: State) => {
  const story = selectedStory(state);
  if (!story) return "No story is selected. Move to one, or put its id after the command.";
  return objection(story, state) || hidden(state);
};

export const noStory = storyCheck(() => false);
export const noStoryOrLoop = storyCheck((_, state) => noLoop(state));
export const noPlan = storyCheck(({ id }, state) =>
  planWaits(state) ? noLoop(state) : `No plan of ${id} waits for you.`,
);
export const nothingToApprove = (state: State) => (landingWaits(state) ? noStoryOrLoop(state) : noPlan(state));
const notInUat = storyCheck(({ id, status }) => !status.startsWith("uat") && `${id} is at ${status}, not uat.`);
export const takesNoFeedback = (state: State) => (landingWaits(state) ? hidden(state) : notInUat(state));

export function notAcceptable(state: State) {
  const epic = state.board.epics.get(state.selected ?? "");
  if (!epic) return notInUat(state);
  return epic.stories.some(({ status }) => status === "uat") ? notOnBoard(state) : `No story of ${epic.id} is at uat.`;
}
