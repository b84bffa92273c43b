// Says what kind of trouble an error or a stop reason is, and what the operator can do about it.
import type Anthropic from "@anthropic-ai/sdk";
import { APIConnectionTimeoutError, APIError } from "@anthropic-ai/sdk";
import { PROXY_REMEDY } from "../../base/network.ts";
import { oneLine } from "../../base/text.ts";
import { formatDuration } from "../../base/time.ts";
import type { Config } from "../../workflow/config.ts";
import { ACCOUNT_TROUBLE, type Fault } from "../retries.ts";

/** A part of a request that not every model takes, and that the work can do without. */
export type Extra = "thinking" | "effort";

export interface ApiFault extends Fault {
  /** Set where a changed request may mend the fault, or where it ends the run in a way of its own. */
  cause?: "overflow" | Extra | "refusal" | "request";
  /** What the provider said, if it refused the request for a reason that we do not know. */
  refusal?: string;
}

interface Circumstances {
  model: string;
  url: string;
  config: Config;
  hasAnswered: boolean;
}

const LONGEST_DETAIL = 300;

/** The HTTP status that each type of error stands for. An error in the middle of a stream has a type but no status. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  overloaded_error: 529,
};

// These arrive as a bare 400, which only the provider's own message tells apart.
const OVERFLOW = /prompt is too long|context (length|limit|window)/i;
const EXTRAS: [Extra, RegExp][] = [
  ["effort", /effort|output_config/i],
  ["thinking", /thinking/i],
];
const OUTPUT_LIMIT = /max_(output_|completion_)?tokens/i;
const INVALID = [400, 422];

/** Classifies an error that the SDK threw. */
export function faultOf(error: Error, circumstances: Circumstances): ApiFault {
  if (!(error instanceof APIError) || !(error.status || error.type)) return connectionFault(error, circumstances);

  const { model, config } = circumstances;
  const status = error.status ?? STATUS_OF_TYPE[error.type ?? ""] ?? 500;
  const detail = oneLine(error.apiMessage ?? error.message, LONGEST_DETAIL);
  const said = `(${status}: ${detail})`;

  if (status === 407) return { kind: "fatal", message: `The proxy wants a login ${said}. ${PROXY_REMEDY}` };
  // A firewall, a proxy or a blocked region answers 403 too, but not with the provider's own type of error.
  if (status === 403 && !(error.type && error.type in STATUS_OF_TYPE)) {
    const remedy = `If your network needs a proxy, check HTTPS_PROXY; otherwise what the key in ${config.api.keyEnv} may use.`;
    return { kind: "fatal", message: `The network or a gateway refused the request ${said}. ${remedy}` };
  }
  if (status === 401 || status === 403) {
    const remedy = `Put a key that may use ${model} in ${config.api.keyEnv}, and start again.`;
    return { kind: "fatal", message: `The provider refused the API key ${said}. ${remedy}` };
  }
  if (status === 402 || error.errorCode?.endsWith("spend_limit_reached") || ACCOUNT_TROUBLE.test(detail)) {
    const otherwise = OUTPUT_LIMIT.test(detail) ? " or lower `api.max_tokens` in ralph.yaml," : "";
    const remedy = `Add credit or raise the limit with the provider,${otherwise} and start again.`;
    return { kind: "fatal", message: `The account is out of credit, at its spend limit or closed ${said}. ${remedy}` };
  }
  if (status === 429) return { kind: "limit", message: `${model} is rate-limited ${said}`, retryInMs: retryIn(error) };
  if (status >= 500 || status === 408 || status === 409) {
    const trouble = status === 529 ? "is overloaded" : "failed";
    return { kind: "outage", message: `${model} ${trouble} ${said}`, retryInMs: retryIn(error) };
  }
  if (status === 413 || OVERFLOW.test(detail)) return overflow(model);
  if (OUTPUT_LIMIT.test(detail))
    return { kind: "model", message: `${model} rejected the request ${said}. Lower \`api.max_tokens\` in ralph.yaml` };
  const [extra] = EXTRAS.find(([, words]) => status === 400 && words.test(detail)) ?? [];
  return {
    kind: "model",
    cause: extra ?? (INVALID.includes(status) ? "request" : undefined),
    refusal: said,
    message: `${model} rejected the request ${said}. Check \`models\` and \`api.base_url\` in ralph.yaml`,
  };
}

/**
 * A fatal fault if the key cannot go in an HTTP header. The SDK's own error for such a key looks like a network fault.
 */
export function faultOfKey(key: string, { api }: Config): ApiFault | undefined {
  if (/^[!-~]+$/.test(key.trim())) return undefined;
  return { kind: "fatal", message: `${api.keyEnv} is empty or holds a character that no key has. Copy the key again.` };
}

/** The fault that a response's stop reason shows, or undefined if the response can be used. */
export function faultOfStop({ stop_reason, stop_details }: Anthropic.Message, model: string): ApiFault | undefined {
  switch (stop_reason) {
    case "refusal": {
      const why = stop_details?.explanation ? `: ${oneLine(stop_details.explanation, LONGEST_DETAIL)}` : "";
      return { kind: "model", cause: "refusal", message: `${model} declined the work${why}` };
    }
    case "model_context_window_exceeded":
      return overflow(model);
    case "schema_enforcement_failed":
    case null:
      return { kind: "outage", message: `${model} gave a response that cannot be used` };
    default:
      return undefined;
  }
}

function overflow(model: string): ApiFault {
  const remedy = "Shorten the governing docs, or choose a larger model in ralph.yaml";
  return { kind: "model", cause: "overflow", message: `The request does not fit the context of ${model}. ${remedy}` };
}

function connectionFault(error: Error, { model, url, config, hasAnswered }: Circumstances): ApiFault {
  const detail =
    error instanceof APIConnectionTimeoutError && Number.isFinite(config.limits.request)
      ? `timed out; limits.request is ${formatDuration(config.limits.request)}`
      : oneLine(rootCause(error).message, LONGEST_DETAIL);
  if (hasAnswered) return { kind: "outage", message: `The response from ${model} broke off (${detail})` };
  const remedy = "Check the network, HTTPS_PROXY, and `api.base_url` in ralph.yaml or ANTHROPIC_BASE_URL";
  const message = `No model answers at ${url} (${detail}). ${remedy}`;
  return { kind: "unreachable", message: message.replace(/\/\/[^\s/]+@/g, "//") };
}

function rootCause(error: Error): Error {
  return error.cause instanceof Error && error.cause.message ? rootCause(error.cause) : error;
}

/** The wait that `retry-after` asks for, in milliseconds. The header holds a number of seconds or a date. */
function retryIn({ headers }: APIError): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const ms = Number.isNaN(Number(after)) ? Date.parse(after) - Date.now() : Number(after) * 1000;
  return ms > 0 && Number.isFinite(ms) ? ms : undefined;
}
