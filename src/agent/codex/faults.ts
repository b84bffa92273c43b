// What a failed turn of Codex means for the run. It goes by Codex's typed error, and never by its words.
import * as z from "zod";
import { oneLine } from "../../base/text.ts";
import { unwrapped } from "../program/process.ts";
import type { PromptEnd } from "../program/session.ts";
import { ACCOUNT_REMEDY, type Fault } from "../retries.ts";

export const LOGIN_REMEDY = "Run `codex login`, or give `codex login --with-api-key` a key on its input.";

const withStatus = z.record(z.string(), z.object({ httpStatusCode: z.number().nullish() }));

export const turnError = z
  .object({ message: z.string(), additionalDetails: z.string().nullish(), codexErrorInfo: z.unknown().optional() })
  .transform(({ message, additionalDetails, codexErrorInfo: info }) => ({
    words: oneLine(unwrapped(additionalDetails || message), 600).replace(/\.$/, ""),
    name: typeof info === "string" ? info : "",
    status: Object.values(withStatus.safeParse(info).data ?? {})[0]?.httpStatusCode ?? undefined,
  }));
export type TurnError = z.infer<typeof turnError>;

/** What each of Codex's typed errors means. Any other goes by its HTTP status, or else is an outage. */
const KINDS: Record<string, Fault["kind"] | "refused" | "crash"> = {
  unauthorized: "fatal",
  sessionBudgetExceeded: "fatal",
  apiKeySpendLimitExceeded: "fatal",
  projectSpendLimitExceeded: "fatal",
  organizationSpendLimitExceeded: "fatal",
  usageLimitExceeded: "limit",
  rateLimitExceeded: "limit",
  modelNotFound: "model",
  badRequest: "model",
  // What it makes of a 400.
  other: "model",
  cyberPolicy: "refused",
  bioPolicy: "refused",
  misalignmentPolicyViolation: "refused",
  inferenceHookDenied: "refused",
  contextWindowExceeded: "crash",
};
const KINDS_OF_STATUS: Record<number, Fault["kind"]> = {
  401: "fatal",
  402: "fatal",
  403: "fatal",
  404: "model",
  429: "limit",
};

export interface Circumstances {
  /** What to do about a login or a key that is refused. */
  loginRemedy: string;
  /** When the plan's used-up limit ends, in ms since 1970. */
  resetsAt?: number;
  /** Whether the provider has answered at all. */
  wasReached: boolean;
}

/** How a turn with this error ends the prompt, with the remedy where there is one. */
export function endOf(
  { words, name, status }: TurnError,
  { loginRemedy, resetsAt, wasReached }: Circumstances,
): PromptEnd {
  const isUnanswered = !name && !status && !wasReached;
  // An account without credit has the same error as a plan's limit, but no time at which that ends.
  const typed = name === "usageLimitExceeded" && !resetsAt ? "fatal" : KINDS[name];
  const kind = typed ?? KINDS_OF_STATUS[status ?? 0] ?? (isUnanswered ? "unreachable" : "outage");
  if (kind === "refused") return { kind, text: words };
  if (kind === "crash") return { kind, reason: words };
  const message = `Codex: ${words}`;
  const remedies: Partial<Record<Fault["kind"], string>> = {
    fatal: name.endsWith("Exceeded") || status === 402 ? ACCOUNT_REMEDY : loginRemedy,
    model: "Check the model's name and its effort.",
    unreachable: "Check the network, and the provider's address in Codex's config.toml.",
  };
  const remedy = remedies[kind];
  const retryInMs = kind === "limit" && resetsAt && resetsAt > Date.now() ? resetsAt - Date.now() : undefined;
  return { kind: "fault", fault: { kind, message: remedy ? `${message}. ${remedy}` : message, retryInMs } };
}
