// What kind of provider trouble Claude Code reports. Typed fields decide, wherever the provider has any.
import { oneLine } from "../../base/text.ts";
import { ACCOUNT_REMEDY, ACCOUNT_TROUBLE, type Fault } from "../retries.ts";
import type { MessageOf, Retry } from "./protocol.ts";

export const LOGIN_REMEDY = "Run `claude auth login`, or set a valid ANTHROPIC_API_KEY.";
export const UPDATE_REMEDY = "Update it with `claude update`, or use `--backend api`.";

const LONGEST_FIRST_BACK_OFF_MS = 1000;
const BRIEF = { tries: 4, waitMs: 60_000 };

type Diagnosis = { kind: Fault["kind"]; remedy?: string };

const BAD_LOGIN: Diagnosis = { kind: "fatal", remedy: LOGIN_REMEDY };
const BAD_ACCOUNT: Diagnosis = { kind: "fatal", remedy: ACCOUNT_REMEDY };
const BAD_MODEL: Diagnosis = { kind: "model", remedy: "Check `models` in ralph.yaml." };
const NO_ANSWER: Diagnosis = { kind: "unreachable", remedy: "Check the network, HTTPS_PROXY and ANTHROPIC_BASE_URL." };

const BY_ERROR: Record<string, Diagnosis> = {
  authentication_failed: BAD_LOGIN,
  oauth_org_not_allowed: BAD_LOGIN,
  cloud_credential_error: { kind: "fatal", remedy: "Renew the credentials of your cloud provider." },
  account_on_hold: BAD_ACCOUNT,
  verification_required: BAD_ACCOUNT,
  billing_error: BAD_ACCOUNT,
  rate_limit: { kind: "limit" },
  model_not_found: BAD_MODEL,
};

const BY_STATUS: Record<number, Diagnosis> = {
  400: { kind: "model" },
  401: BAD_LOGIN,
  402: BAD_ACCOUNT,
  403: BAD_LOGIN,
  404: BAD_MODEL,
  429: { kind: "limit" },
};

/** What the lines before a failure said about it. */
export interface Signs {
  /** The `error` of Claude Code's last message. */
  error?: string;
  /** When a subscription's usage limit ends, in seconds since the epoch. */
  resetsAt?: number;
  /** Whether the provider has answered at all since the loop started. */
  reached: boolean;
}

/** Classifies a failure that Claude Code is about to try again. */
export function faultOfRetry({ error, error_status: status, retry_delay_ms = 0 }: Retry, signs: Signs): Fault {
  const what = status ? `The provider answered ${status} (${error})` : "The connection to the provider failed";
  const fault = diagnose(what, status, { ...signs, error });
  // After a 429 the delay follows the provider's retry-after header. Otherwise it is a back-off, and we have our own.
  const followsHeader = fault.kind === "limit" && retry_delay_ms >= LONGEST_FIRST_BACK_OFF_MS;
  return followsHeader ? { retryInMs: retry_delay_ms, ...fault } : fault;
}

/**
 * Whether a retry is early and soon enough to leave to Claude Code. That matters in a sub-agent, whose work is lost if
 * the process ends.
 */
export function isBrief({ attempt = 1, retry_delay_ms = 0 }: Retry): boolean {
  return attempt <= BRIEF.tries && retry_delay_ms <= BRIEF.waitMs;
}

/** Classifies a failure that ended Claude Code's turn. */
export function faultOfResult(result: MessageOf<"result">, signs: Signs): Fault {
  const complaint = complaintOf(result);
  const error = ACCOUNT_TROUBLE.test(complaint) ? "billing_error" : signs.error;
  return diagnose(`Claude Code: ${complaint}`, result.api_error_status, { ...signs, error });
}

/** Claude Code's own words for why a turn failed, on one line. */
export function complaintOf({ result, errors, terminal_reason, subtype }: MessageOf<"result">): string {
  return oneLine(result || errors?.join(" ") || terminal_reason || subtype || "no reason given", 400);
}

function diagnose(what: string, status: number | undefined, { error, resetsAt, reached }: Signs): Fault {
  const otherwise: Diagnosis = status || reached ? { kind: "outage" } : NO_ANSWER;
  const { kind, remedy } = BY_ERROR[error ?? ""] ?? BY_STATUS[status ?? 0] ?? otherwise;
  const message = remedy ? `${what.replace(/\.$/, "")}. ${remedy}` : what;
  const untilReset = kind === "limit" && resetsAt ? resetsAt * 1000 - Date.now() : 0;
  return untilReset > 0 ? { kind, message, retryInMs: untilReset } : { kind, message };
}
