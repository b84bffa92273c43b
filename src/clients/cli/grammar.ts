// Every command and flag. The command `name` is a row of LOOP_MESSAGES, or is run by commands/name.ts.

import { InvalidArgumentError, Option } from "commander";
import { UserError } from "../../base/errors.ts";
import { parseDuration } from "../../base/time.ts";
import { BUILT_IN_BACKENDS } from "../../workflow/backends.ts";
import type { Command } from "../../workflow/command.ts";
import { COMPLEXITIES, isValidId } from "../../workflow/story.ts";

export interface CommandSpec {
  usage: string;
  /** What the command does, short enough for one line of the list of commands at 80 columns. */
  summary: string;
  /** What the command's own help says after that. */
  detail?: string;
  example: string;
  options?: Option[];
  hidden?: boolean;
}

const json = () => new Option("--json", "print JSON");
const yes = () => new Option("--yes", "allow what the permission policy would ask about; never what it denies");
export const backend = () =>
  new Option("--backend <name>", `what runs the agents: ${BUILT_IN_BACKENDS.join(", ")}, or one under backends`);

export const concurrency = () => new Option("--concurrency <n>", "how many stories run at once").argParser(wholeNumber);

/** The flags that only `--ci` takes. */
export const headlessOptions = () => [
  new Option("--json", "print one JSON event a line"),
  new Option("--yes", "approve reviewed plans, and allow what the permission policy would ask about"),
  new Option("--step", "run one stage, then exit"),
  new Option("--story <id>", "work on this story alone"),
  new Option("--max-stories <n>", "exit after this many stories have landed or blocked").argParser(wholeNumber),
  new Option("--max-cost <usd>", "exit 4 once the run has cost this much").argParser(amount),
  new Option("--max-time <time>", "exit 4 after this long, such as 90m").argParser(time),
];

/** The flags that set a story's keys, for `add` and `edit`. */
const storyOptions = () => [
  new Option("--description <text>", "what is wanted, and why"),
  new Option("--acceptance <text>", "an acceptance criterion; repeat for more").argParser(repeated),
  new Option("--testing <text>", "how to test it, or command: and what to run; repeat for more").argParser(repeated),
  new Option("--requires <id>", "a story that must land first; repeat for more").argParser(repeated),
  new Option("--priority <n>", "higher goes first").argParser(integer),
  new Option("--complexity <level>", "chooses the models").choices(COMPLEXITIES),
  new Option("--epic <id>", "the epic that it belongs to"),
  new Option("--milestone <name>", "the milestone that it belongs to"),
];

/** The commands under their headings in the help, in the order that a new user meets them. */
export const commandGroups = (): Record<string, CommandSpec[]> => ({
  "Set up": [
    {
      usage: "demo",
      summary: "try it on a sample repository, with no key",
      example: "demo --ci --dir /tmp/sample",
      options: [
        new Option("--ci", "run headless"),
        new Option("--dir <dir>", "keep the sample in this new or empty folder"),
        new Option("--live", "use your own back end and a real model, for about $2 at most; asks first"),
        new Option("--yes", "with --live: start without asking"),
        backend(),
      ],
    },
    {
      usage: "init",
      summary: "write ralph.yaml and a starter backlog",
      detail: "A file that exists is kept.",
      example: "init --hooks",
      options: [
        new Option("--here", "make this folder a project of its own, within a larger repository"),
        new Option("--schemas", "also give your editor the JSON Schemas of those two files"),
        new Option("--hooks", "also record Claude Code sessions that you start by hand"),
        new Option("--research", "have an agent study the repository, draft the governing docs and list the gaps"),
        new Option("--yes", "with --research: accept the drafts unseen"),
        backend(),
      ],
    },
    { usage: "doctor", summary: "check the set-up, spending nothing", example: "doctor", options: [backend()] },
    { usage: "validate", summary: "check the backlog and ralph.yaml", example: "validate" },
  ],
  "Fill the backlog": [
    {
      usage: "add <title>",
      summary: "add a story to the backlog",
      example: 'add "Export orders as CSV" --acceptance "Commas in names are quoted" --requires S-002',
      options: [...storyOptions(), new Option("--bug", "file it as a bug, which goes before other new work")],
    },
    {
      usage: "edit <id>",
      summary: "change a story, or its place in the queue",
      detail: 'A flag replaces its key, a whole list too, and "" clears it. With no flag, the story opens in $EDITOR.',
      example: 'edit S-014 --title "Export invoices as CSV" --priority 80',
      options: [
        new Option("--title <text>", "its title"),
        ...storyOptions(),
        new Option("--raise", "move it up in its queue").conflicts(["priority", "lower", "next"]),
        new Option("--lower", "move it down").conflicts(["priority", "next"]),
        new Option("--next", "move it to the front").conflicts("priority"),
        new Option("--bug", "only for a story that is one already: its id marks a bug"),
      ],
    },
    {
      usage: "plan [source]",
      summary: "turn an idea, a PRD or an issue into stories",
      detail: "SOURCE is a sentence, a file, a GitHub issue, or the id of a proposal to reopen.",
      example: 'plan "Customers can export their orders"',
      options: [
        backend(),
        new Option("--yes", "accept the proposal unseen"),
        new Option("--revise <text>", "given a proposal's id: have it changed").conflicts("drop"),
        new Option("--drop", "given a proposal's id: discard it").conflicts("yes"),
      ],
    },
    {
      usage: "import <file>",
      summary: "add the tasks of a plan, a checklist or another tool",
      detail: "FILE may be a folder. It reads prd.json, Task Master, Beads, Backlog.md, spec-kit, Kiro and OpenSpec.",
      example: "import prd.json",
      options: [
        new Option("--format <name>", "read it as this format, such as plan or checklist"),
        new Option("--tag <name>", "the Task Master tag to read, in place of master"),
      ],
    },
    { usage: "sync", summary: "take in labelled GitHub issues, and report on them", example: "sync" },
  ],
  "See where things stand": [
    {
      usage: "status",
      summary: "list the stories, the loop's state and what waits",
      example: "status --json",
      options: [json()],
    },
    { usage: "next", summary: "say what runs next, and why", example: "next --json", options: [json()] },
    {
      usage: "show <id>",
      summary: "print a story's evidence and timeline",
      example: "show S-014",
      options: [json(), new Option("--open", "open it in your browser, with QA's pictures").conflicts("json")],
    },
    { usage: "tail [id]", summary: "follow the agents' output", example: "tail S-014" },
    { usage: "stats", summary: "print cycle times, costs and rates", example: "stats --json", options: [json()] },
  ],
  "Decide on a story": [
    { usage: "try <id>", summary: "run the app on a story's code, or a shell there", example: "try S-014" },
    { usage: "accept <id>", summary: "mark a story at uat as done", example: "accept S-014" },
    {
      usage: "feedback <id> <text>",
      summary: "send a story's work back, at uat or before it lands",
      example: 'feedback S-014 "Add a header row"',
    },
    {
      usage: "block <id> <reason>",
      summary: "hold a story until you unblock it",
      example: 'block S-009 "Waits for the 2026 tax table"',
    },
    {
      usage: "unblock <id> [answer]",
      summary: "send a blocked or held story on, with your answer",
      detail: "It also reopens a closed story.",
      example: 'unblock S-009 "Use the 2026 tax table"',
    },
    {
      usage: "revise <id> [text]",
      summary: "ask for a change to a story's plan or checks",
      example: 'revise S-014 "Use webhooks, not polling"',
      options: [new Option("--edit", "change it yourself, in $EDITOR")],
    },
    {
      usage: "workflow <id> <kind>",
      summary: "choose full (planned), direct, or light (one judge)",
      example: "workflow S-014 direct",
    },
    { usage: "revert <id>", summary: "undo a landed story, and block it", example: "revert S-014" },
    {
      usage: "close <id>",
      summary: "end a story without landing it",
      detail: "Its worktree is freed, and its work is kept on a branch.",
      example: "close S-014",
    },
    {
      usage: "clean",
      summary: "list spare worktrees, and what closed stories left",
      example: "clean --yes",
      options: [new Option("--yes", "remove those worktrees and branches")],
    },
  ],
  "Drive the running loop": [
    { usage: "pause", summary: "pause the running loop before its next call", example: "pause" },
    { usage: "resume", summary: "let the loop run, and retry held stories", example: "resume" },
    { usage: "step", summary: "run one stage, then pause", example: "step" },
    {
      usage: "stop",
      summary: "stop the loop; its work is kept",
      example: "stop --after-stage",
      options: [new Option("--after-stage", "let the running stage finish first")],
    },
    {
      usage: "approve [id]",
      summary: "allow a waiting call, or a story's plan or landing",
      detail: "ID is a permission request's number, by default the oldest, or a story's id.",
      example: "approve 3 --always",
      options: [new Option("--always", "also keep the rule that allows it")],
    },
    {
      usage: "deny [id]",
      summary: "refuse a tool call that waits",
      detail: "ID is a permission request's number, by default the oldest.",
      example: 'deny 3 --reason "use the fixture, not the network"',
      options: [new Option("--reason <text>", "what the agent is told")],
    },
    {
      usage: "steer <text>",
      summary: "say something to the running agent",
      example: 'steer "keep the old flag working"',
      options: [new Option("--story <id>", "whose agent, where several are running")],
    },
  ],
  "Call an agent yourself": [
    {
      usage: "ask [text]",
      summary: "make one request of an agent, outside any story",
      detail: "Slash commands such as /test work too.",
      example: 'ask "Where are totals rounded?"',
      options: [
        backend(),
        yes(),
        new Option("--continue <id>", "go on with an earlier request, its answer and its changes").conflicts([
          "file",
          "drop",
        ]),
        new Option("--file <id>", "file an earlier request's changes as a story to review; TEXT is then its title"),
        new Option("--drop <id>", "throw an earlier request's changes away").conflicts("file"),
      ],
    },
    {
      usage: "debug <id> [text]",
      summary: "have the debugger diagnose a story",
      detail: "Its report also reaches the engineer.",
      example: 'debug S-014 "The test fails only after midnight"',
      options: [backend(), yes()],
    },
    {
      usage: "audit <id> [text]",
      summary: "have the security auditor examine a story",
      example: "audit S-014",
      options: [backend(), yes()],
    },
  ],
  "Use several machines": [
    {
      usage: "worker",
      summary: "run stages for a loop on another machine",
      detail: "Start it in a clone of its own, whose ralph.yaml names the hive.",
      example: "worker --domain web --slots 4",
      options: [
        new Option("--domain <name>", "take this domain's stories; repeat for more").argParser(names),
        new Option("--slots <n>", "how many stories of each domain it takes at once").argParser(wholeNumber),
        new Option("--name <name>", "what the screen calls it; by default, the host's name").argParser(name),
        backend(),
      ],
    },
    { usage: "workers", summary: "list the hive's workers, and what they run", example: "workers", options: [json()] },
  ],
  "For other programs": [
    {
      usage: "mcp",
      summary: "serve the backlog and the loop to an MCP client",
      detail: "It talks on standard input and output.",
      example: "mcp",
    },
    {
      usage: "hook <event>",
      summary: "take a Claude Code hook's JSON on standard input",
      example: "hook Stop",
    },
    {
      usage: "serve",
      summary: "run the loop behind a screen",
      example: "serve",
      options: [backend(), concurrency()],
      hidden: true,
    },
  ],
});

type LoopMessage = (
  args: (string | undefined)[],
  flags: { afterStage?: boolean; reason?: string; story?: string },
) => Command;

/** The commands that only send one message to the running loop, each with the function that makes its message. */
export const LOOP_MESSAGES: Record<string, LoopMessage> = {
  pause: () => ({ type: "pause" }),
  resume: () => ({ type: "resume" }),
  step: () => ({ type: "step" }),
  stop: (_args, { afterStage }) => ({ type: "stop", when: afterStage ? "after_stage" : "now" }),
  deny: ([ask], { reason }) => ({ type: "answer", ask, answer: "deny", reason }),
  steer: ([text = ""], { story }) => {
    if (text.trim() === "") throw new UserError("There is nothing to say. Give the text in quotes.");
    return { type: "steer", text, story };
  },
};

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(text);
}

function integer(text: string): number {
  if (!/^-?\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number, such as 50.");
  return Number(text);
}

function amount(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError("Give dollars above 0, such as 2.50.");
  return Number(text);
}

function time(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Give a time with its unit, such as 45s, 90m or 8h.");
  return ms;
}

function name(text: string): string {
  if (!isValidId(text)) throw new InvalidArgumentError("Give a name of letters, digits, dots and dashes, such as web.");
  return text;
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, name(text)];
}

function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
