// The demo on the user's own back end: who would pay, their consent, and the sample's settings for it.

import { createInterface } from "node:readline";
import { parse, stringify } from "yaml";
import { openBackends } from "../../agent/backends.ts";
import { UserError } from "../../base/errors.ts";
import { dollars, plain } from "../../base/text.ts";
import { readProse } from "../../base/yaml/source.ts";
import { childEnvironment } from "../../process/environment.ts";
import { Secrets } from "../../process/secrets.ts";
import { type Environment, Shell } from "../../process/shell.ts";
import { CONFIG_FILE, readConfig } from "../../project/config.ts";
import type { Config } from "../../workflow/config.ts";
import type { SampleEdits } from "../demo/sample.ts";
import { hasTerminal } from "./terminal.ts";

/** The most that the demo may cost, in dollars. */
const CAP = 2;

/** The keys of the user's own ralph.yaml that say where their models are, as a gateway needs. */
const BORROWED = ["api", "backends", "models", "prices"];

export interface LivePlan {
  backend: string;
  /** The version of the back end's program. */
  version?: string;
  /** What the user must know before they agree. */
  terms: string;
  edits: SampleEdits;
}

/**
 * Finds out, without spending, what would run the live demo. `root` is the user's own project, if they are in one, and
 * `neutral` a folder with no Claude Code settings, as the sample has none.
 */
export async function planLive(
  root: string,
  neutral: string,
  env: Environment,
  flag?: Config["backend"],
): Promise<LivePlan> {
  const config = readConfig(root);
  const shell = new Shell(childEnvironment(env, ...config.keyVariables));
  // The sample's roles all run on the main back end.
  const settings = { config: { ...config, roles: {} }, project: { root: neutral } };
  const { opened } = await openBackends({ shell, env, secrets: new Secrets(env, shell, []), settings }, flag);
  const [backend] = opened;
  const { version, notice, address, payer } = backend;
  const terms = [
    "This runs the demo's stories on a real model.",
    `Back end: ${backend.name}${address && URL.canParse(address) ? `, at ${new URL(address).host}` : ""}`,
    `Paid by: ${payer}`,
    `Limit: ${dollars(CAP)}${backend.billing === "subscription" ? " at list prices" : ""}. A response under way can pass it, and restarting the loop from the screen starts it anew.`,
    notice && `Warning: ${notice}`,
  ];

  const own = parse(readProse(`${root}/${CONFIG_FILE}`) ?? "", { merge: true }) ?? {};
  const edits: SampleEdits = {
    [CONFIG_FILE](text) {
      // The scripted demo's own key, and the small context that makes it compact.
      const { api: _api, context: _context, ...sample } = parse(text);
      const borrowed = Object.fromEntries(BORROWED.map((key) => [key, own[key]]));
      const limits = { ...sample.limits, story_cost: CAP, run_cost: CAP };
      return stringify({ ...sample, ...borrowed, backend: backend.name, limits, sandbox: { mode: "auto" } });
    },
    "agent/backlog.yaml": (text) => text.replace("(scripted model)", "(live demo)"),
  };
  return { backend: backend.name, version, terms: plain(terms.filter(Boolean).join("\n")), edits };
}

/** Asks whether to spend. Anything but a yes is a no. */
export async function agrees(): Promise<boolean> {
  if (!hasTerminal()) throw new UserError("Nothing was spent: there is no terminal to ask at. To agree, add --yes.");
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: "Go ahead? [y/N] " });
  terminal.prompt();
  const { value = "" } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return /^y(es)?$/i.test(value.trim());
}
