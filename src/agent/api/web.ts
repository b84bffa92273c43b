// The provider's web tools. It runs them itself, within a response, so what they may do is settled before the first.
import type Anthropic from "@anthropic-ai/sdk";
import { oneLine } from "../../base/text.ts";
import { isWebTool, type WebTool } from "../../workflow/delegation.ts";
import type { RunHost } from "../backend.ts";
import type { ApiFault } from "./faults.ts";
import type { ApiRun } from "./provider.ts";

/** The most uses of each web tool within one response. This bounds what is spent before the limits are next checked. */
const MOST_USES = 10;
const LONGEST_PAGE_TOKENS = 20_000;

const DEFINITIONS = {
  web_search: { type: "web_search_20250305", name: "web_search", max_uses: MOST_USES },
  web_fetch: {
    type: "web_fetch_20250910",
    name: "web_fetch",
    max_uses: MOST_USES,
    max_content_tokens: LONGEST_PAGE_TOKENS,
  },
} as const satisfies Record<WebTool, Anthropic.ToolUnion>;

export type WebDefinition = (typeof DEFINITIONS)[WebTool];

/** The role's web tools that the rules allow. Where a rule says to ask, the operator decides. */
export async function webToolsFor({ request, host }: ApiRun): Promise<WebDefinition[]> {
  const allowed: WebDefinition[] = [];
  for (const tool of request.role.tools.filter(isWebTool)) {
    const blocked = request.blockedDomains[tool];
    if (!blocked || !(await host.authorize({ tool, input: {} })).allowed) continue;
    allowed.push({ ...DEFINITIONS[tool], ...(blocked.length > 0 && { blocked_domains: blocked }) });
  }
  return allowed;
}

/** The tools that `fault` turns down. A gateway that does not know them may reject the request without naming one. */
export function rejectedBy(fault: ApiFault, offered: WebDefinition[]): WebDefinition[] {
  const named = offered.filter(({ name }) => new RegExp(name.replace("_", "[_ ]"), "i").test(fault.message));
  if (named.length > 0 && fault.kind !== "limit") return named;
  return fault.cause === "request" ? offered : [];
}

/** Whether the provider is in the middle of its own tools. It goes on only if it is told nothing but tool results. */
export function isMidTurn({ content, stop_reason }: Anthropic.Message): boolean {
  const answered = content.flatMap((block) => ("tool_use_id" in block ? block.tool_use_id : []));
  const isOpen = content.some((block) => block.type === "server_tool_use" && !answered.includes(block.id));
  return isOpen && (stop_reason === "pause_turn" || stop_reason === "tool_use");
}

export function showWebCalls({ content }: Anthropic.Message, host: RunHost): void {
  for (const block of content) {
    if (block.type === "server_tool_use") {
      host.emit({ type: "tool.start", id: block.id, tool: block.name, input: Object.assign({}, block.input) });
    } else if (block.type === "web_search_tool_result" || block.type === "web_fetch_tool_result") {
      const { content: found } = block;
      const ok = !("error_code" in found);
      const pages = "error_code" in found ? [found.error_code] : [found].flat().map(({ url }) => oneLine(url, 200));
      host.emit({ type: "tool.end", id: block.tool_use_id, ok, output: pages.join("\n"), ms: 0 });
    }
  }
}
