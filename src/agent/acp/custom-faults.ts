// Names the setting to mend when an agent from `backends:` cannot use its provider.

import { paragraphs } from "../../base/text.ts";
import type { BackendOptions } from "../backend.ts";
import type { PromptEnd } from "../program/session.ts";
import type { Traffic } from "./key-gateway.ts";

/** Says what to do when the agent has no login, or its provider refuses that. */
export function loginRemedyOf({ name, credentials, settings }: BackendOptions, isConfined: boolean): string {
  const { env = [], provider } = settings.config.backends[name] ?? {};
  const keys = env.filter((key) => key !== provider?.variable);
  const set = keys.filter((key) => credentials[key]);
  if (set.length > 0) return `Check the key in ${set.join(" and ")}.`;
  const setKey =
    keys.length > 0
      ? `Export ${keys.join(" or ")}, which \`backends.${name}.env\` names`
      : `Name its key's variable under \`backends.${name}.env\``;
  const inSandbox = isConfined ? " In the sandbox, its login's files must be under `sandbox.read` too." : "";
  return provider ? `${setKey}.` : `${setKey}, or sign in with its own command.${inSandbox}`;
}

/**
 * Returns a function that adds to a failed prompt's account what the key's gateway saw. One serves all the runs of the
 * back end `name`, since a provider that has answered once is worth waiting for.
 */
export function diagnosis(name: string) {
  const key = `backends.${name}.provider`;
  const unused = `(It sent no request through \`${key}\`, so check that it reads the \`variable\` named there)`;
  let hasAnswered = false;
  return (end: PromptEnd, traffic?: Traffic): PromptEnd => {
    if (!traffic) return end;
    const { hasAsked, hasAnswer, failure } = traffic;
    hasAnswered ||= hasAnswer;
    if (end.kind === "crash") return { ...end, reason: failure ?? paragraphs(!hasAsked && unused, end.reason) };
    if (end.kind !== "fault") return end;
    if (failure) return { ...end, fault: { kind: hasAnswered ? "outage" : "unreachable", message: failure } };
    const hint = hasAsked ? end.fault.kind === "model" && `If that is right, check \`${key}.url\`.` : unused;
    return hint ? { ...end, fault: { ...end.fault, message: `${end.fault.message} ${hint}` } } : end;
  };
}
