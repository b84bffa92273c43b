// Runs agents on the Messages API, with our own tool loop.
import type { Config } from "../../domain/config.ts";
import type { Shell } from "../../shell/shell.ts";
import type { Backend } from "../backend.ts";
import { runAgent } from "./agent.ts";
import { Provider } from "./provider.ts";

export function apiBackend(options: { apiKey: string; baseUrl?: string; shell: Shell; config: Config }): Backend {
  const { apiKey, baseUrl, shell, config } = options;
  const provider = new Provider(apiKey, baseUrl, config);
  return {
    name: "api",
    billing: "API key",
    run: (request, host) => runAgent({ request, host, provider, shell, config }),
  };
}
