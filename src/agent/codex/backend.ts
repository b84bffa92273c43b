// The user's Codex: whether it is ready, and who pays when it runs.
import * as z from "zod";
import { EXIT, messageOf, UserError } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import type { BackendOptions, OpenBackend, OpenedBackend } from "../backend.ts";
import { drive } from "../program/driver.ts";
import { emptyFolder } from "../program/process.ts";
import { AppServer } from "./app-server.ts";
import { LOGIN_REMEDY } from "./faults.ts";
import { CodexSession } from "./session.ts";
import { userConfig } from "./settings.ts";

const PROBE_TIMEOUT_MS = 60_000;

const login = z.object({ account: z.object({ type: z.string() }).nullable(), requiresOpenaiAuth: z.boolean() });

const PAYERS: Record<string, Pick<OpenedBackend, "billing" | "payer">> = {
  chatgpt: { billing: "subscription", payer: "your ChatGPT plan" },
  apiKey: { billing: "API key", payer: "your OpenAI API key" },
};

export const openCodex: OpenBackend = async (given) => {
  const { version, account, requiresOpenaiAuth, provider, address, key, keys } = await probe(given);
  const options = { ...given, credentials: { ...given.credentials, ...given.secrets.take(keys) } };
  const loginRemedy = key ? `Set ${key} to a valid key, as Codex's config.toml asks.` : LOGIN_REMEDY;
  if (key ? !options.credentials[key] : requiresOpenaiAuth && !account)
    throw new UserError(`Codex is not logged in. ${loginRemedy}`, EXIT.failed);

  const payer = key
    ? ({ billing: "API key", payer: `the key in ${key}` } as const)
    : (PAYERS[account?.type ?? ""] ?? { billing: "unknown", payer: `your account with ${provider ?? "its provider"}` });
  const circumstances = { loginRemedy, wasReached: false };
  const run = drive({ start: (setup) => new CodexSession(setup, options, circumstances) }, options);
  return { name: options.name, ...payer, version, address, run };
};

/** Asks Codex for its version, its login and its provider. That spends nothing, so a bad key shows at the first call. */
async function probe(options: BackendOptions) {
  const folder = emptyFolder(options.shell);
  const server = new AppServer(options, folder.path);
  const deadline = setTimeout(() => void server.close(), PROBE_TIMEOUT_MS);
  try {
    const version = await server.initialize();
    const [account, config] = await Promise.all([
      server.request("account/read", {}, login),
      server.request("config/read", {}, userConfig),
    ]);
    return { version, ...account, ...config };
  } catch (error) {
    const remedy = "Check that `codex` works by itself, and is up to date.";
    throw new UserError(`Codex did not start: ${oneLine(messageOf(error), 600)}\n${remedy}`, EXIT.failed);
  } finally {
    clearTimeout(deadline);
    await server.close();
    folder.remove();
  }
}
