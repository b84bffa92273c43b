import type { Shell } from "../../process/shell.ts";
import type { Config } from "../../workflow/config.ts";
import type { RunHost, RunRequest } from "../backend.ts";
import type { Provider } from "./provider.ts";

/** All that one agent's run works with. A sub-agent has a request and a host of its own. */
export interface ApiRun {
  request: RunRequest;
  host: RunHost;
  provider: Provider;
  shell: Shell;
  config: Config;
}
