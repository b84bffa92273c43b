// What we read of the user's Codex configuration, and what we set on top of it. No file of theirs is changed.
import * as z from "zod";

/** The namespace of our tools. */
export const NAMESPACE = "ralph";

/** Settings for the whole process, which would otherwise fetch and start things that no run needs. */
export const QUIET = {
  check_for_update_on_startup: false,
  "features.plugins": false,
  "features.apps": false,
  "features.daemon_auto_start": false,
  "features.daemon_updates": false,
};

const FEATURES_OFF = `shell_tool view_image multi_agent goals sleep_tool image_generation tool_suggest
  model_catalog_lookup browser_use computer_use memories unbounded_connection_retries`.split(/\s+/);

const provider = z.object({
  name: z.string().nullish(),
  base_url: z.string().nullish(),
  env_key: z.string().nullish(),
  env_http_headers: z.record(z.string(), z.string()).nullish(),
});

/** The answer to `config/read`. */
export const userConfig = z
  .object({
    config: z.object({
      model_provider: z.string().nullish(),
      model_providers: z.record(z.string(), provider).nullish(),
      openai_base_url: z.string().nullish(),
      mcp_servers: z.record(z.string(), z.unknown()).nullish(),
    }),
  })
  .transform(({ config }) => {
    const own = config.model_providers?.[config.model_provider ?? ""];
    const providers = Object.values(config.model_providers ?? {});
    return {
      provider: own?.name || config.model_provider,
      address: own?.base_url ?? config.openai_base_url ?? undefined,
      /** The variable that holds the key of the provider in use, and those of all providers. */
      key: own?.env_key,
      keys: providers.flatMap((each) => [each.env_key ?? [], Object.values(each.env_http_headers ?? {})].flat()),
      mcpServers: Object.keys(config.mcp_servers ?? {}),
    };
  });

/** The settings of a thread that has our tools alone. */
export function onlyOurTools(mcpServers: string[]): object {
  return {
    ...Object.fromEntries(FEATURES_OFF.map((name) => [`features.${name}`, false])),
    mcp_servers: Object.fromEntries(mcpServers.map((name) => [name, { enabled: false }])),
    // Called from a script, a tool that takes over 30 seconds would cost a request for each further wait.
    "features.code_mode.direct_only_tool_namespaces": [NAMESPACE],
    "agents.enabled": false,
    "skills.include_instructions": false,
    "tools.experimental_request_user_input.enabled": false,
    // Our tools bound their own output.
    tool_output_token_limit: 1e7,
    web_search: "disabled",
    include_permissions_instructions: false,
    include_environment_context: false,
  };
}
