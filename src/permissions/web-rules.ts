// The user's rules on hosts: for the web tools, in the only terms that a provider which runs those itself can enforce,
// and for the requests of confined commands.

import type { WebTool } from "../workflow/delegation.ts";
import { WEB_TOOLS } from "../workflow/delegation.ts";
import type { Decision, ToolCall } from "../workflow/tool-call.ts";
import { matchesTool, type Rule } from "./rule.ts";
import type { Rules } from "./rules.ts";

/** Matches a rule's domain. A provider blocks a domain together with all below it. */
const DOMAIN = /^domain:(?:\*\.)?([a-z\d-]+(?:\.[a-z\d-]+)*)$/i;

/**
 * Lists the domains that each tool must keep away from. Nobody can be asked in the middle of a response, so an ask rule
 * blocks too. A tool is left out if a rule restricts it in some other way.
 */
export function blockedDomains({ deny, ask }: Rules): Partial<Record<WebTool, string[]>> {
  const specifiersOn = (tool: WebTool) =>
    [...deny, ...ask].flatMap(({ specifier, ...rule }) =>
      specifier && matchesTool(rule, { tool, input: {} }) ? specifier : [],
    );
  // A search returns the text of pages too.
  const domains = [
    ...new Set(WEB_TOOLS.flatMap(specifiersOn).flatMap((specifier) => DOMAIN.exec(specifier)?.[1] ?? [])),
  ];
  const enforceable = WEB_TOOLS.filter((tool) => specifiersOn(tool).every((specifier) => DOMAIN.test(specifier)));
  return Object.fromEntries(enforceable.map((tool) => [tool, domains]));
}

/** The name under which a confined command's request to a host is judged, as if it were a tool. */
export const NETWORK = "Network";

/** The call that stands for a request to `host`. */
export function hostCall(host: string): ToolCall {
  return { tool: NETWORK, input: { url: `https://${host.includes(":") ? `[${host}]` : host}` } };
}

/** Whether a rule covers such a call. As in Claude Code, so does one that names the domain for WebFetch. */
export function matchesHostRule(rule: Rule, call: ToolCall): boolean {
  const asFetch = rule.specifier?.startsWith("domain:") && matchesTool(rule, { ...call, tool: "web_fetch" });
  return asFetch || (rule.name === NETWORK && matchesTool(rule, call));
}

/** What the user's rules say of a confined command's request to `host`, if anything. */
export function ruleOnHost(rules: Rules, host: string): Decision["action"] | undefined {
  const call = hostCall(host);
  return (["deny", "ask", "allow"] as const).find((action) =>
    rules[action].some((rule) => matchesHostRule(rule, call)),
  );
}
