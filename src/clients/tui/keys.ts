// The key table. The footer offers keys in this order, so what is most pressing comes first.

import { ask, steer } from "./actions/agents.ts";
import { pickCall, toggleAllCalls, toggleCall } from "./actions/calls.ts";
import { abort, allow, deny, quit, runOrPause, sendCommand, startWork } from "./actions/loop.ts";
import { back, follow, move, nextPane, scrollPage, toQueue, toStage, toTop, toWork } from "./actions/navigation.ts";
import { epicsPage, openAsk, openOverDetails, openStats, toggleHelp } from "./actions/pages.ts";
import { openPrompt } from "./actions/prompt.ts";
import { comment, toggleFresh, toggleList, toPart } from "./actions/review.ts";
import { search, searchAgain } from "./actions/search.ts";
import { type Binding, type KeyTable, onBoard } from "./binding.ts";
import { noAgent, noAsk, noCalls, noLoop, noSearch, noStream, notOnBoard, noWork, whichOne } from "./objections.ts";
import { agentAtWork, isDown, isTiny, type State } from "./state.ts";
import { MENU_KEYS, PLAN_KEYS, STORY_KEYS } from "./story-keys.ts";
import { isExpanded } from "./stream/stream.ts";

const IN_A_REVIEW = {
  applies: ({ page }: State) => page?.review,
  disabled: ({ page }: State) => !page?.review && "Open a diff first, with d.",
};
const isOnEntry = ({ page }: State) => page?.review?.rows[page.review.cursor]?.kind === "entry";

const REVIEW_KEYS: Binding[] = [
  { keys: ["c"], does: "Comment on the line", hint: "comment", ...IN_A_REVIEW, run: comment },
  {
    keys: ["L"],
    does: "Show only what is new",
    hint: ({ page }) => (page?.review?.showsFresh ? "all" : "new"),
    disabled: (state) =>
      IN_A_REVIEW.disabled(state) || (!state.page?.review?.fresh && "You have seen no earlier version."),
    run: toggleFresh,
  },
  { keys: ["]"], does: "Go to the next file", hint: "file", ...IN_A_REVIEW, run: (app) => toPart(app, "file", 1) },
  { keys: ["["], does: "Go to the file before", ...IN_A_REVIEW, run: (app) => toPart(app, "file", -1) },
  { keys: ["."], does: "Go to the next hunk", hint: "hunk", ...IN_A_REVIEW, run: (app) => toPart(app, "hunk", 1) },
  { keys: [","], does: "Go to the hunk before", ...IN_A_REVIEW, run: (app) => toPart(app, "hunk", -1) },
  { keys: ["l"], does: "Go to the list of files", hint: "list", ...IN_A_REVIEW, run: toggleList },
  {
    keys: ["enter"],
    does: "Go to the listed file",
    ...IN_A_REVIEW,
    disabled: (state) => !isOnEntry(state) && "Move to a file in a diff's list first.",
    run: toggleList,
  },
];

const asker = ({ shown }: State) => shown?.ask.story;

const KEY_TABLE: KeyTable = {
  Approvals: [
    {
      keys: ["y"],
      command: "approve",
      does: "Allow the call once",
      hint: "once",
      target: asker,
      disabled: noAsk,
      run: (app) => allow(app, "once"),
    },
    {
      keys: ["a"],
      command: "always",
      does: "Allow it and keep the rule",
      hint: "always",
      target: asker,
      disabled: (state) => noAsk(state) || (!state.shown?.ask.suggestions.length && "No rule could allow this call."),
      run: (app) => allow(app, "always"),
    },
    { keys: ["n"], command: "deny REASON", does: "Deny it, with a reason", hint: "deny", disabled: noAsk, run: deny },
    { keys: ["v"], does: "View the whole call", hint: onBoard("view"), disabled: noAsk, run: openAsk },
  ],
  "The loop": [
    {
      keys: ["R"],
      command: "restart",
      does: "Restart a dead loop",
      hint: "restart",
      disabled: (state) => !isDown(state) && "The loop is alive.",
      run: (app) => app.link.open(),
    },
    {
      keys: ["space"],
      does: "Run or pause",
      hint: ({ page, link, live }) => !page && (link !== "up" || live.state === "paused" ? "run" : "pause"),
      disabled: noLoop,
      run: runOrPause,
    },
    {
      keys: ["s"],
      command: "step",
      does: "Run one stage, then pause",
      hint: ({ page, live, board }) => !page && live.state !== "running" && board.ready.length > 0 && "step",
      disabled: noLoop,
      run: (app) => startWork(app, "step"),
    },
    {
      keys: ["w"],
      does: "Switch to the next at work",
      hint: ({ page, atWork }) => !page && atWork.length > 1 && "switch",
      disabled: noWork,
      run: (app) => toWork(app, 1),
    },
    { keys: ["W"], does: "Switch to the one before", disabled: noWork, run: (app) => toWork(app, -1) },
    {
      keys: ["x"],
      command: "abort",
      does: "Abort the stage and pause",
      hint: (state) => !state.page && agentAtWork(state) && "abort",
      target: (state) => agentAtWork(state)?.story,
      disabled: (state) => noLoop(state) || whichOne(state) || (state.live.state === "paused" && noAgent(state)),
      run: abort,
    },
    { keys: [], command: "pause", does: "Pause", disabled: noLoop, run: (app) => sendCommand(app, { type: "pause" }) },
    {
      keys: [],
      command: "resume",
      does: "Run, retry held stories, and cut a wait short",
      disabled: noLoop,
      run: (app) => startWork(app, "resume"),
    },
    { keys: [], command: "steer TEXT", does: "Say something to the running agent", disabled: noAgent, run: steer },
    { keys: [], command: "ask TEXT", does: "Ask an agent, outside any story", disabled: noLoop, run: ask },
  ],
  Plans: PLAN_KEYS,
  "In a diff": REVIEW_KEYS,
  Stories: STORY_KEYS,
  "The story's menu": MENU_KEYS,
  "Moving about": [
    {
      keys: ["esc"],
      does: "Go back, or cancel",
      hint: ({ page, filter, search }) => (page?.cancel ? "cancel" : page ? "back" : (filter || search) && "clear"),
      run: back,
    },
    { keys: ["j", "down"], does: "Move down", hint: ({ page }) => page && "scroll", run: (app) => move(app, 1) },
    { keys: ["k", "up"], does: "Move up", run: (app) => move(app, -1) },
    { keys: ["J"], does: "Go to the next queue", disabled: notOnBoard, run: (app) => toQueue(app, 1) },
    { keys: ["K"], does: "Go to the queue before", disabled: notOnBoard, run: (app) => toQueue(app, -1) },
    { keys: ["pgdn", "ctrl+d"], does: "Scroll down a page", run: (app) => scrollPage(app, 1) },
    { keys: ["pgup", "ctrl+u"], does: "Scroll up a page", run: (app) => scrollPage(app, -1) },
    { keys: ["g", "home"], does: "Go to the top", run: toTop },
    { keys: ["G", "end"], command: "follow", does: "Go to the end and follow", run: follow },
    {
      keys: ["tab", "right"],
      does: "Go to the next pane",
      hint: (state) => !state.page && isTiny(state) && "pane",
      run: (app) => nextPane(app, 1),
    },
    { keys: ["shift+tab", "left"], does: "Go to the pane before", run: (app) => nextPane(app, -1) },
    { keys: [":"], does: "Open the prompt line", hint: onBoard("prompt"), run: (app) => openPrompt(app, BINDINGS) },
    { keys: ["/"], command: "search TEXT", does: "Filter or search the pane", hint: "search", run: search },
    { keys: ["n"], does: "Go to the next match", hint: "next", disabled: noSearch, run: (app) => searchAgain(app, 1) },
    { keys: ["N"], does: "Go to the match before", disabled: noSearch, run: (app) => searchAgain(app, -1) },
    { keys: [","], does: "Pick the call before", disabled: noCalls, run: (app) => pickCall(app, -1) },
    { keys: ["."], does: "Pick the next call", disabled: noCalls, run: (app) => pickCall(app, 1) },
    {
      keys: ["e"],
      does: "Expand or fold one call",
      hint: ({ folds }) => (isExpanded(folds, folds.picked) ? "fold" : "expand"),
      disabled: noCalls,
      run: toggleCall,
    },
    { keys: ["E"], command: "expand", does: "Expand or fold all calls", disabled: noStream, run: toggleAllCalls },
    { keys: ["["], does: "Go to the stage before", disabled: noStream, run: (app) => toStage(app, -1) },
    { keys: ["]"], does: "Go to the next stage", disabled: noStream, run: (app) => toStage(app, 1) },
    {
      keys: ["m"],
      command: "epics",
      does: "Show milestones and epics",
      hint: ({ page, board }) => !page && board.epics.size + board.progress.milestones.length > 0 && "epics",
      run: (app) => openOverDetails(app, epicsPage(app)),
    },
    { keys: ["t"], command: "stats", does: "Show times and costs", hint: onBoard("stats"), run: openStats },
    { keys: ["?"], command: "help", does: "Show the help", hint: "help", run: (app) => toggleHelp(app, KEY_TABLE) },
    { keys: ["q"], command: "quit", does: "Quit", hint: "quit", run: quit },
  ],
};

export const BINDINGS: Binding[] = Object.values(KEY_TABLE).flat();
