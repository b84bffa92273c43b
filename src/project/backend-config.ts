// The keys of ralph.yaml that name back ends and their models.

import * as z from "zod";
import { isMapping } from "../base/yaml/document.ts";
import { shaped } from "../base/yaml/json-schema.ts";
import { type Fault, fields, keyword, listOf, refuse, scalar } from "../base/yaml/schema.ts";
import { AUTO, BUILT_IN_BACKENDS, isBuiltIn, traitsOf } from "../workflow/backends.ts";
import type { Config } from "../workflow/config.ts";
import { DEFAULT_MODELS, MODEL_NAMES } from "../workflow/models.ts";
import { mappingOf } from "./mcp-config.ts";

const NAME = /^[a-z][\w-]*$/;
const NAME_RULE = `Name a back end in small letters, digits and dashes, such as ${BUILT_IN_BACKENDS.join(", ")}.`;

/** The schema of a back end's name. An editor only suggests these, since it cannot see which the file adds. */
export function backendAmong(names: string[]) {
  return shaped(keyword(names), () => ({ type: ["string"], examples: names }));
}

/** The names under `backends` in a config that has not been checked yet. */
export function addedBackends(config: unknown): string[] {
  const [, entries] = Object.entries(Object(config)).find(([key]) => /^back.?ends$/i.test(key)) ?? [];
  return isMapping(entries) ? Object.keys(entries) : [];
}

export const model = scalar(`Give a model's id, such as ${DEFAULT_MODELS.sonnet}.`, (text) => /^\S+$/.exec(text)?.[0]);

// A key pasted here by mistake must not be printed.
export const keyEnv = shaped(
  z.unknown().transform((value, context) => {
    if (typeof value === "string" && /^[A-Za-z_]\w*$/.test(value.trim())) return value.trim();
    return refuse(context, "…", "Give the name of the variable that holds the key, such as ANTHROPIC_API_KEY.");
  }),
  () => ({ type: ["string"], pattern: "^[A-Za-z_]\\w*$" }),
);

export const baseUrl = scalar("Give an address that starts with https:// or http://.", (text) =>
  /^https?:\/\//i.test(text) && URL.canParse(text) ? text : undefined,
);

/** An address to which the gateway adds only the agent's own path. A login or a query may be secret, so it is not printed. */
const providerUrl = shaped(
  z.preprocess((value, context) => {
    if (typeof value !== "string" || !/^[^/]*(\/\/[^/]*)?@|[?#]/.test(value)) return value;
    return refuse(context, "…", "Give the address without a login, ? or #, and name the key's variable under `env`.");
  }, baseUrl),
  () => ({ type: ["string"] }),
);

const variable = scalar("Give a variable's name, such as OPENAI_BASE_URL.", (text) => /^[A-Za-z_]\w*$/.exec(text)?.[0]);

const word = scalar("Give one text.", (text) => text, { type: ["string", "number", "boolean"] });

/** A list of words. One text is split at its spaces, unless it has quotes, which only a shell would read. */
const command = shaped(
  z.preprocess((value, context) => {
    if (typeof value !== "string") return value;
    return /["']/.test(value)
      ? refuse(context, value, "Write a list, such as [my-agent, --acp].")
      : value.trim().split(/\s+/);
  }, listOf(word)),
  () => ({ type: ["array", "string"], items: { type: ["string", "number", "boolean"] } }),
);

const backend = fields(
  {
    command: command.optional().describe("The agent's program and its arguments."),
    env: listOf(keyEnv).describe("The variables that hold its keys, which are kept from the story's commands."),
    provider: fields(
      {
        url: providerUrl.describe("Its provider's address, as the agent would be given it."),
        variable: variable.describe("The variable from which the agent takes that address."),
      },
      "refuse",
    )
      .optional()
      .describe("Keeps the keys from the agent itself. They are added to its requests on their way to this provider."),
    models: fields(
      {
        haiku: model.optional().describe("Its model for the lowest tier."),
        sonnet: model.optional().describe("Its model for the middle tier."),
        opus: model.optional().describe("Its model for the highest tier."),
        fable: model.optional().describe("Its model for a role whose file asks for fable."),
        fallback: listOf(model).describe("Models to try, in order, when the provider keeps failing."),
      },
      "refuse",
    ).describe("Its own model ids. Where one is missing, the agent's default serves."),
  },
  "refuse",
);

export const backends = mappingOf(backend, NAME, NAME_RULE);

/** A fault for each entry of `backends` that cannot work. */
export function backendFaults(entries: Config["backends"]): Fault[] {
  return Object.entries(entries).flatMap(([name, { command, env, provider }]) => {
    const fault = (remedy: string) => ({
      path: ["backends", name],
      message: `The config has backends.${name}. ${remedy}`,
    });
    if (name === AUTO.name) return fault("That name is taken, so choose another.");
    if (traitsOf(name).usesClaudeModels) return fault("That back end is set up by `models` and `api`, so remove this.");
    if (isBuiltIn(name) && provider) return fault("Its commands never get its key, so remove `provider`.");
    if (provider && env.every((key) => key === provider.variable))
      return fault(
        "Its `provider` has no key to guard: `env` must name the key's variable, and `variable` the address's.",
      );
    return isBuiltIn(name) || command?.length ? [] : fault("Give its `command`, such as [my-agent, --acp].");
  });
}

/** Returns `backends`, where the main one also has the ids that the user wrote under `models`. */
export function withMainModels({ backend, backends, models }: Pick<Config, "backend" | "backends" | "models">) {
  if (backend === AUTO.name || traitsOf(backend).usesClaudeModels) return backends;
  const own = backends[backend] ?? { env: [], models: { fallback: [] } };
  const ids = MODEL_NAMES.map((name) => [
    name,
    own.models[name] ?? (models[name] === DEFAULT_MODELS[name] ? undefined : models[name]),
  ]);
  const fallback = [...own.models.fallback, ...models.fallback];
  return { ...backends, [backend]: { ...own, models: { ...Object.fromEntries(ids), fallback } } };
}
