import type { ToolRun } from "../tools/tool.ts";
import type { Provider } from "./provider.ts";

/** All that one agent's run works with. */
export interface ApiRun extends ToolRun {
  provider: Provider;
}
