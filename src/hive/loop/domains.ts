// Which workers get a story, and what is said when it has none.

import { covers } from "../../base/globs.ts";
import type { HiveConfig } from "../../workflow/config.ts";
import type { Hold } from "../../workflow/hold.ts";
import { knownFiles } from "../../workflow/known-files.ts";
import type { Progress } from "../../workflow/progress.ts";
import type { Story } from "../../workflow/story.ts";
import { DEFAULT_DOMAIN } from "../protocol.ts";

type Domains = HiveConfig["domains"];

/** Says whose workers get a story: its own `domain`, else the first of those that cover most of its known files. */
export function domainOf(story: Story, progress: Progress, domains: Domains): string {
  if (story.domain) return story.domain;
  const files = knownFiles(story, progress);
  const shares = Object.entries(domains).map(([name, globs]) => ({
    name,
    covered: files.filter((path) => covers(globs, path)).length,
  }));
  const [best] = shares.sort((a, b) => b.covered - a.covered);
  return best?.covered ? best.name : DEFAULT_DOMAIN;
}

/** Returns the hold on a story whose domain has no worker. A domain that ralph.yaml does not list may be a slip, so it needs a person. */
export function unservedHold(domain: string, domains: Domains): Hold {
  const start = workerCommand([domain]);
  if (domain === DEFAULT_DOMAIN || Object.hasOwn(domains, domain))
    return { kind: "remote", domain, reason: `Waiting for a worker of the domain ${domain}. Start one with ${start}.` };
  const reason = `No worker serves the domain ${domain}, and \`hive.domains\` does not list it. Correct the story's \`domain\`, or start ${start}.`;
  return { kind: "person", domain, reason };
}

/** Returns the command that starts a worker for all of `domains`, in backticks. */
export function workerCommand(domains: string[]): string {
  const named = domains.every((domain) => domain === DEFAULT_DOMAIN) ? [] : domains;
  return `\`ralph-tui worker${named.map((domain) => ` --domain ${domain}`).join("")}\``;
}
