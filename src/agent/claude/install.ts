// The user's Claude Code: whether it is ready, and who pays when it runs.

import * as z from "zod";
import { EXIT, UserError } from "../../base/errors.ts";
import { oneLine, parseJson } from "../../base/text.ts";
import { modelCredentials } from "../../process/environment.ts";
import type { Billing } from "../../workflow/event.ts";
import type { OpenBackend } from "../backend.ts";
import { LOGIN_REMEDY, UPDATE_REMEDY } from "./faults.ts";
import type { ClaudeOptions } from "./launch.ts";

/** The variables that hold a key billed by use. Claude Code prefers these to a subscription. */
const PAID_KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
const STATUS_TIMEOUT_MS = 30_000;
/** Older versions put the file that an `@path` in a brief names into the prompt, past the permission rules. */
const OLDEST_CLAUDE = "2.1.248";

const status = z.object({
  loggedIn: z.boolean(),
  authMethod: z.string().nullish(),
  apiKeySource: z.string().nullish(),
});

export const openClaude: OpenBackend = async ({ executable, shell, env, secrets, settings }) => {
  const options = {
    executable,
    shell,
    credentials: secrets.take(modelCredentials(env)),
    get config() {
      return settings.config;
    },
  };
  const { billing, ...found } = await checkClaude(options, settings.project.root);
  const { claudeBackend } = await import("./backend.ts");
  const payer =
    billing === "subscription" ? "your Claude subscription" : "the API key or cloud account that Claude Code uses";
  return { ...claudeBackend(options, billing), ...found, payer, address: env.ANTHROPIC_BASE_URL };
};

/** Checks that Claude Code is new enough and logged in. Returns its version, who pays, and anything to warn of. */
export async function checkClaude(
  options: ClaudeOptions,
  cwd: string,
): Promise<{ version?: string; billing: Billing; notice?: string }> {
  const login = claudeLogin(options, cwd);
  // An old version may not know `auth status`, and then its age is the fault to report.
  const [version] = await Promise.all([versionOf(options, cwd), login.catch(() => undefined)]);
  if (version && version.localeCompare(OLDEST_CLAUDE, "en", { numeric: true }) < 0) {
    const fault = `Claude Code ${version} (${options.executable}) is too old: ralph-tui needs ${OLDEST_CLAUDE} or later.`;
    throw new UserError(`${fault} ${UPDATE_REMEDY}`, EXIT.failed);
  }
  const { billing, notice } = await login;
  const unsure = !version && `\`claude --version\` names no version. ralph-tui needs ${OLDEST_CLAUDE} or later.`;
  return { version, billing, notice: [notice, unsure].filter(Boolean).join("\n") || undefined };
}

async function versionOf({ executable, shell }: ClaudeOptions, cwd: string): Promise<string | undefined> {
  const { output } = await shell.runProgram(executable, ["--version"], { cwd, timeout: STATUS_TIMEOUT_MS });
  return /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m.exec(output)?.[1];
}

/**
 * Checks that Claude Code is logged in, and returns how it is billed. It spends nothing: a key is found but not tried,
 * so a bad one shows at the first call.
 */
export async function claudeLogin(options: ClaudeOptions, cwd: string): Promise<{ billing: Billing; notice?: string }> {
  const keys = PAID_KEYS.filter((name) => options.credentials[name]);
  const withoutKeys = Object.fromEntries(Object.entries(options.credentials).filter(([name]) => !keys.includes(name)));
  const [billing, otherwise] = await Promise.all([
    billingOf(options, cwd),
    keys.length > 0 ? billingOf({ ...options, credentials: withoutKeys }, cwd) : undefined,
  ]);

  if (!billing) throw new UserError(`Claude Code is not logged in. ${LOGIN_REMEDY}`, EXIT.failed);
  if (billing === "subscription" || otherwise !== "subscription") return { billing };
  const names = keys.join(" and ");
  return { billing, notice: `${names} will be billed, not your Claude subscription. Unset ${names} to use that.` };
}

/**
 * How Claude Code is billed with these credentials, or undefined when logged out. In doubt it is a key that pays, since
 * the default cost limits then apply.
 */
async function billingOf({ executable, shell, credentials }: ClaudeOptions, cwd: string): Promise<Billing | undefined> {
  const run = await shell.runProgram(executable, ["auth", "status"], {
    cwd,
    env: credentials,
    timeout: STATUS_TIMEOUT_MS,
  });
  const { data } = status.safeParse(parseJson(run.output.match(/^\{.*\}/ms)?.[0] ?? ""));
  if (!data) {
    const cause = run.timedOut ? "no answer" : oneLine(run.output, 300) || `exit code ${run.code}`;
    const remedy = "Reinstall or update Claude Code, or use `--backend api`.";
    throw new UserError(`\`${executable} auth status\` failed: ${cause}. ${remedy}`, EXIT.failed);
  }
  if (!data.loggedIn) return undefined;

  // A gateway's token is reported as `oauth_token` too.
  const hasPlanToken = data.authMethod === "oauth_token" && credentials.CLAUDE_CODE_OAUTH_TOKEN;
  const hasKey = data.apiKeySource || credentials.ANTHROPIC_AUTH_TOKEN;
  return (data.authMethod === "claude.ai" || hasPlanToken) && !hasKey ? "subscription" : "API key";
}
