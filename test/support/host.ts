// What a back end needs for a run, without the loop.
import { execFileSync } from "node:child_process";
import { packageFile } from "../../src/base/files.ts";
import { loadRole } from "../../src/project/roles.ts";
import { isWebTool, subAgentsOf } from "../../src/workflow/delegation.ts";
import { DEFAULT_MODELS } from "../../src/workflow/models.ts";
import { TOOL_NAMES } from "../../src/workflow/tool.ts";
import { cleanEnvironment, temporaryFolder, writeFiles } from "./environment.ts";
import { COMMIT } from "./project.ts";

/** A `RunHost` that allows everything, never waits, and keeps what it is told. `overrides` replace its methods. */
export function recordingHost({ authorize = (_call, _withdrawn) => ({ allowed: true }), ...overrides } = {}) {
  const controller = new AbortController();
  const listeners = [];
  const host = {
    events: [],
    transcript: [],
    /** Each is `{ model, usage }`. */
    spent: [],
    /** Each is `{ ms, reason }`. */
    waits: [],
    /** Every call that `authorize` was asked about. */
    authorized: [],
    /** The saved reports, by topic. */
    research: {},
    /** The pictures in tool results, in order. */
    pictures: [],
    turns: 0,
    keptBytes: 0,
    signsOfLife: 0,
    eventsOf: (type) => host.events.filter((event) => event.type === type),
    abort: (reason = new Error("aborted by the test")) => controller.abort(reason),
    steer(text) {
      for (const listener of listeners) listener(text);
    },

    signal: controller.signal,
    emit: (event) => void host.events.push(event),
    sawPictures: (_id, pictures) => void host.pictures.push(...pictures),
    alive: () => void host.signsOfLife++,
    record: (entry) => void host.transcript.push(structuredClone(entry)),
    spend: (model, usage, { searches = 0, subAgent = undefined, billed = undefined } = {}) =>
      void host.spent.push({
        model,
        usage,
        ...(searches && { searches }),
        ...(subAgent && { subAgent }),
        ...(billed !== undefined && { billed }),
      }),
    savedResearch: () => "",
    saveResearch(topic, report) {
      host.research[topic] = report;
      return `/research/${topic}.md`;
    },
    countKept(bytes) {
      host.keptBytes += bytes;
    },
    judgeRead: async () => "allow",
    onSteer: (listener) => void listeners.push(listener),
    async beforeCall() {
      controller.signal.throwIfAborted();
      host.turns++;
    },
    async authorize({ id: _id, ...call }, withdrawn) {
      host.authorized.push(call);
      return authorize(call, withdrawn);
    },
    async waitForProvider(ms, reason) {
      controller.signal.throwIfAborted();
      host.waits.push({ ms, reason });
    },
    ...overrides,
  };
  return host;
}

export function role(name, tools = TOOL_NAMES.filter((tool) => tool !== "submit_verdict" && !isWebTool(tool))) {
  return { name, description: `The ${name} of the tests`, prompt: `You are the ${name}.`, tools };
}

/** A `RunRequest` whose worktree is a new repository with `files` committed. `role` is a name or a whole `Role`. */
export function runRequest({ role: who = "fullstack-developer", story = "S-001", files = {}, ...fields } = {}) {
  const worktree = temporaryFolder();
  const env = cleanEnvironment();
  writeFiles(worktree, files);
  const start = `git init --template=; git add --all; ${COMMIT} Start --allow-empty`;
  execFileSync("/bin/sh", ["-ec", start], { cwd: worktree, env, stdio: "pipe" });

  const agent = typeof who === "string" ? role(who) : who;
  return {
    role: agent,
    model: DEFAULT_MODELS.sonnet,
    docs: "",
    brief: `Role: ${agent.name}\nStory: ${story}\n\nMake it work.`,
    story,
    worktree,
    checkout: worktree,
    scratch: temporaryFolder(),
    checks: [],
    templates: packageFile("templates", "scaffold"),
    subAgents: Object.fromEntries(
      subAgentsOf(agent).map((name) => [name, { role: loadRole(worktree, name), model: DEFAULT_MODELS.haiku }]),
    ),
    blockedDomains: { web_search: [], web_fetch: [] },
    ...fields,
  };
}
