// Runs agents on the Messages API, with our own tool loop.

import { UserError } from "../../base/errors.ts";
import type { Shell } from "../../process/shell.ts";
import type { Config } from "../../workflow/config.ts";
import type { Backend } from "../backend.ts";
import type { Provider } from "./provider.ts";

/** `options.config` is read anew at each use, since the operator may change it during a pause. */
export function apiBackend(options: { apiKey: string; baseUrl?: string; shell: Shell; config: Config }): Backend {
  const { apiKey, baseUrl, shell } = options;
  let provider: Provider | undefined;
  return {
    name: "api",
    billing: "API key",
    async run(request, host) {
      // The SDK is slow to load, and a loop that starts paused should be there at once.
      const [{ runAgent }, { Provider }] = await Promise.all([import("./agent.ts"), import("./provider.ts")]);
      try {
        provider ??= new Provider(apiKey, baseUrl, options.config);
      } catch (error) {
        if (error instanceof UserError) return { kind: "unavailable", reason: error.message };
        throw error;
      }
      return runAgent({
        request,
        host,
        provider,
        shell,
        get config() {
          return options.config;
        },
      });
    },
  };
}
