// The user's rules on the web tools, in the only terms that a provider which runs those tools itself can enforce.

import type { WebTool } from "../workflow/delegation.ts";
import { WEB_TOOLS } from "../workflow/delegation.ts";
import { matchesTool } from "./rule.ts";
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
