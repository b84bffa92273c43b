// The demo's model. It keeps no state: each answer follows from the request alone, so the operator may interrupt at will.

import { sha256 } from "../../base/hash.ts";
import { oneLine } from "../../base/text.ts";
import { ROLES, type RoleName } from "../../workflow/role.ts";
import { type ModelRequest, type Reply, textOf, toolResultsOf } from "./model-server.ts";
import { call, read, run, type Script, type Seen, type Step, step, verdict, write } from "./steps.ts";
import { STORIES } from "./stories.ts";

const STEERING = /^The operator, .* says:$/m;
const NOTES = "notes/";
const STAND_IN = "The demo's model is scripted and cannot write new code, so a note stands in for the change";

/** Answers a request with the step of its role's script that follows the last one said. */
export function demoReply({ role = "", story = "", brief, body }: ModelRequest): Reply {
  if (!body.tools) return { text: summaryOf(brief) };

  const output = toolResultsOf(body.messages).map(({ text }) => text);
  const steps = (SCRIPTS[role as RoleName] ?? standIn(role as RoleName))({ story, brief, output: output.join("\n") });
  // After a compaction, the last thing said is quoted in the first message.
  const said = body.messages.filter((message) => message.role === "assistant").map(({ content }) => textOf(content));
  const place = steps.findLastIndex(({ text }) => (said.at(-1) ?? brief).includes(text));
  const next = steps[place + 1] ?? steps.at(-1);

  const remarks = remarksOn(body.messages.slice(-1), steps[place]);
  return { ...next, text: [...remarks, next?.text].join("\n\n") };
}

/** Remarks on what the script did not foresee in the newest message: steering, or a call that failed. */
function remarksOn(newest: ModelRequest["body"]["messages"], last: Step | undefined): string[] {
  const [, ...steering] = newest.flatMap(({ content }) => textOf(content).split(STEERING));
  const failure = last?.mayFail ? undefined : toolResultsOf(newest).find(({ isError }) => isError);
  return [
    ...steering.map((text) => `> ${oneLine(text, 200)}\n\nNoted. A real model would act on that; I keep to my script.`),
    ...(failure ? [`That did not go through (${oneLine(failure.text, 100)}), so I go on without it.`] : []),
  ];
}

/** A compaction's summary, which quotes the steps so far so that the script finds its place again. */
function summaryOf(record: string): string {
  const said = [...record.matchAll(/^\[assistant\] (.*)/gm)].map(([, line]) => `- ${line}`);
  return ["What I have said and done so far:", ...said].join("\n");
}

const engineer: Script = (seen) => {
  const { story, output } = seen;
  const scripted = STORIES[story]?.["fullstack-developer"];
  const isRework = output.includes(`### ${story}:`);
  return [
    step("First a look at the project, and at what has landed.", call("list_files"), read("CHANGELOG.md")),
    ...(scripted && !isRework ? scripted(seen) : leaveNote(seen, isRework ? "your feedback" : "this story")),
  ];
};

/**
 * The steps that write a note in place of code. It is named after the brief, so that each new request changes
 * something.
 */
function leaveNote({ story, brief }: Seen, subject: string): Step[] {
  const path = `${NOTES}${story || "request"}-${sha256(brief, 6)}.md`;
  const summary = `${STAND_IN} that ${subject} asks for: ${oneLine(requestIn(brief), 200)}`;
  return [
    step(summary, write(path, `${summary}\n`)),
    step("The note goes through the loop as code would.", verdict({ verdict: "complete", summary, complexity: "low" })),
  ];
}

/** The script of a role that judges. A change outside the sample's stories is approved unread. */
function judge(role: RoleName): Script {
  return (seen) => {
    const scripted = STORIES[seen.story]?.[role];
    if (scripted && !seen.brief.includes(`${NOTES}${seen.story}-`)) return scripted(seen);
    const summary = "This change is outside the demo's script, so it is approved unread.";
    return [
      step("The shop must still run.", run("node bin/shop.js list")),
      step(summary, verdict({ verdict: "approved", summary, not_checked: ["The acceptance criteria"] })),
    ];
  };
}

const explorer: Script = () => [
  step("Reading the entry point and one command.", read("bin/shop.js"), read("src/commands/list.js")),
  step(
    "Found it.",
    verdict({
      verdict: "complete",
      summary:
        "bin/shop.js:4 takes each file in src/commands/ for a command: its default export turns orders into lines. " +
        "Money is in cents, shown by `amount` (src/money.js:1).",
    }),
  ),
];

const assistant: Script = (seen) => {
  const request = requestIn(seen.brief);
  if (/^(add|change|create|fix|make|remove|rename|update|write)\b/i.test(request))
    return leaveNote(seen, "your request");

  const words = request.match(/[a-z]{4,}/gi) ?? ["orders"];
  const matches = seen.output.match(/^\S+:\d+:.*/gm)?.slice(0, 5) ?? [];
  const found = matches.length > 0 ? `These lines match:\n\n\`\`\`\n${matches.join("\n")}\n\`\`\`` : "No line matches.";
  const summary = `The demo's model is scripted, and can only search for your words. ${found}`;
  return [
    step("Searching the code for your words.", call("search_files", { pattern: words.join("|"), glob: "*.js" })),
    step("Here is what I found.", verdict({ verdict: "complete", summary })),
  ];
};

/** The operator's own words: a request, feedback, or else the story's title. */
function requestIn(brief: string): string {
  return (/(?:operator asks|wants this changed):\s+(.*)/.exec(brief) ?? /^# (.*)/m.exec(brief))?.[1] ?? "";
}

const debug: Script = ({ output }) => {
  const result = /^\W*fail [1-9]/m.test(output) ? "some fail" : "none fails";
  const summary = `The demo's model is scripted and cannot diagnose. It ran the tests, and ${result}.`;
  return [
    step("First, does anything fail?", run("node --test")),
    step(summary, verdict({ verdict: "complete", summary })),
  ];
};

/**
 * A script that only gives a verdict, for the roles that the sample's stories never call, so that a story which the
 * operator has planned goes on.
 */
function standIn(role: RoleName): Script {
  const summary = `The demo's model is scripted, so this note stands in for the work of the ${role}.`;
  return () => [step(summary, verdict({ verdict: ROLES[role] === "judgement" ? "approved" : "complete", summary }))];
}

const SCRIPTS: Partial<Record<RoleName, Script>> = {
  "fullstack-developer": engineer,
  "code-reviewer": judge("code-reviewer"),
  "qa-expert": judge("qa-expert"),
  "security-auditor": judge("security-auditor"),
  debugger: debug,
  explore: explorer,
  assistant,
};
