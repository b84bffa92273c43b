// Opens the back ends that a project uses, and sends each run to its own.

import { homedir } from "node:os";
import { resolve } from "node:path";
import { EXIT, UserError } from "../base/errors.ts";
import { isProgram, programOnPath } from "../base/files.ts";
import { suggest } from "../base/suggest.ts";
import {
  AUTO,
  BACKENDS,
  type BuiltInBackend,
  backendNames,
  backendsOfRoles,
  isBuiltIn,
  keysOf,
  traitsOf,
} from "../workflow/backends.ts";
import type { Billing } from "../workflow/event.ts";
import { openApi } from "./api/backend.ts";
import type { Backend, BackendContext, OpenBackend, OpenedBackend } from "./backend.ts";
import { openClaude } from "./claude/install.ts";

/** How to open each back end. Most are loaded on demand, since few projects use more than one. */
const OPENERS: Record<BuiltInBackend, OpenBackend> = {
  api: openApi,
  claude: openClaude,
  codex: async (options) => (await import("./codex/backend.ts")).openCodex(options),
  gemini: async (options) => (await import("./acp/gemini.ts")).openGemini(options),
  opencode: async (options) => (await import("./acp/opencode.ts")).openOpenCode(options),
};

/** A back end that runs each role on that role's own. Its name is that of the main one. */
export interface Backends extends Backend {
  /** Those that were in use at the start, the main one first. */
  opened: [OpenedBackend, ...OpenedBackend[]];
  /** What the operator should know about them. */
  notice?: string;
}

/**
 * Finds out what will run the agents and who will pay, without spending. `flag` is `--backend`. Throws a UserError if a
 * back end that the project uses is missing or not logged in.
 */
export async function openBackends(context: BackendContext, flag?: string): Promise<Backends> {
  const { config } = context.settings;
  const wanted = flag ?? config.backend;
  const automatic = findProgram(BACKENDS[AUTO.preferred].program.name, context) ? AUTO.preferred : AUTO.otherwise;
  const main = wanted === AUTO.name ? automatic : wanted;
  const opening = new Map<string, Promise<OpenedBackend>>();

  function opened(name: string): Promise<OpenedBackend> {
    const backend = opening.get(name) ?? open(name, context, { run, isAutomatic: name === main && name !== wanted });
    opening.set(name, backend);
    backend.catch(() => opening.delete(name));
    return backend;
  }

  // A role may name a back end later on: after a pause, or in a stage that is sent to a worker.
  const run: Backend["run"] = async (request, host) => {
    const name = request.backend ?? main;
    const isNew = !opening.has(name);
    const backend = await opened(name).catch((error) => (error instanceof UserError ? error : Promise.reject(error)));
    if (backend instanceof UserError) return { kind: "unavailable", reason: backend.message };
    if (isNew) {
      all.push(backend);
      if (backend.notice) host.emit({ type: "notice", level: "warning", text: backend.notice });
    }
    return backend.run(request, host);
  };

  const others = backendsOfRoles(config).filter((name) => name !== main);
  const all = await Promise.all([opened(main), ...others.map(opened)]);
  return {
    name: main,
    get billing() {
      return billingOf(all);
    },
    run,
    opened: [...all],
    notice: all.flatMap(({ notice }) => notice ?? []).join("\n") || undefined,
  };
}

/**
 * Opens the back ends of a loop whose workers have their own. Only ad-hoc runs use these, so they alone fail if one is
 * missing. Any worker may pay by the token, so the default cost limits apply.
 */
export async function backendsBesideHive(context: BackendContext, flag?: string): Promise<Backends> {
  try {
    return { ...(await openBackends(context, flag)), billing: "API key" };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const message = `Requests outside a story run on the loop's own machine. ${error.message}`;
    const run = () => Promise.reject(new UserError(message, error.exit));
    const none: OpenedBackend = { name: AUTO.otherwise, billing: "API key", run, payer: "each worker's own account" };
    return { ...none, opened: [none] };
  }
}

async function open(
  name: string,
  context: BackendContext,
  { run, isAutomatic }: { run: Backend["run"]; isAutomatic: boolean },
): Promise<OpenedBackend> {
  const { config } = context.settings;
  const known = backendNames(Object.keys(config.backends));
  if (!known.includes(name)) throw new UserError(`There is no back end "${name}". ${suggest(name, known)}`);

  const { title, program } = traitsOf(name);
  const [given = program?.name, ...args] = config.backends[name]?.command ?? [];
  const executable = given ? findProgram(given, context) : "";
  if (executable === undefined) {
    const remedy =
      program && given === program.name
        ? `Install it with \`${program.install}\`, or use \`--backend ${AUTO.otherwise}\` with an API key.`
        : `Install it, or mend \`backends.${name}.command\` in ralph.yaml.`;
    const where = given?.includes("/") ? "is no program that can be run" : "is not on PATH";
    throw new UserError(`${title} (\`${given}\`) ${where}. ${remedy}`, EXIT.failed);
  }
  const credentials = context.secrets.take(keysOf(name, config));
  const opener = isBuiltIn(name) ? OPENERS[name] : (await import("./acp/custom.ts")).openCustom;
  return opener({ ...context, name, executable, args, credentials, isAutomatic, runAgent: run });
}

/** The full path of a program, if it is there. A path starts at `~` or in the operator's checkout, never in a worktree. */
function findProgram(name: string, { env, settings }: BackendContext): string | undefined {
  if (!name.includes("/")) return programOnPath(name, env.PATH);
  return [resolve(settings.project.root, name.replace(/^~(?=\/)/, env.HOME ?? homedir()))].find(isProgram);
}

/** Who pays for several back ends: a subscription, which lifts the default cost limits, only if it pays for them all. */
function billingOf(backends: Backend[]): Billing {
  const kinds: Billing[] = ["API key", "unknown"];
  return kinds.find((kind) => backends.some(({ billing }) => billing === kind)) ?? "subscription";
}
