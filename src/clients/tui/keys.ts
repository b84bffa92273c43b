// The key table. The footer offers keys in this order, so what is most pressing comes first.

import { ask, steer } from "./actions/agents.ts";
import { abort, allow, deny, quit, restart, runOrPause, sendCommand } from "./actions/loop.ts";
import {
  back,
  follow,
  move,
  nextPane,
  page,
  pickCall,
  search,
  searchAgain,
  toggleAllCalls,
  toggleCall,
  top,
  toQueue,
  toStage,
  toWork,
} from "./actions/navigation.ts";
import { epicsPage, openAsk, openOverDetails, openStats, toggleHelp } from "./actions/pages.ts";
import { openPrompt } from "./actions/prompt.ts";
import { type Binding, type KeyTable, onBoard } from "./binding.ts";
import { noAgent, noAsk, noCalls, noLoop, noSearch, noStream, notOnBoard, noWork, whichOne } from "./objections.ts";
import { REVIEW_KEYS } from "./review-keys.ts";
import { agentAtWork, isDown, isTiny, type State } from "./state.ts";
import { MENU_KEYS, PLAN_KEYS, STORY_KEYS } from "./story-keys.ts";
import { isExpanded } from "./stream/stream.ts";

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
      run: allow("once"),
    },
    {
      keys: ["a"],
      command: "always",
      does: "Allow it and keep the rule",
      hint: "always",
      target: asker,
      disabled: (state) => noAsk(state) || (!state.shown?.ask.suggestions.length && "No rule could allow this call."),
      run: allow("always"),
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
      run: restart,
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
      run: (app) => sendCommand(app, { type: "step" }, { following: true }),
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
      run: (app) => sendCommand(app, { type: "resume" }, { following: true }),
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
    { keys: ["pgdn", "ctrl+d"], does: "Scroll down a page", run: (app) => page(app, 1) },
    { keys: ["pgup", "ctrl+u"], does: "Scroll up a page", run: (app) => page(app, -1) },
    { keys: ["g", "home"], does: "Go to the top", run: top },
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
