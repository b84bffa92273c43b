// The `mcp` key of ralph.yaml.

import * as z from "zod";
import { suggest } from "../base/suggest.ts";
import { isMapping } from "../base/yaml/document.ts";
import { jsonSchemaOf, shaped } from "../base/yaml/json-schema.ts";
import { type Fault, fields, keyword, listOf, refuse, scalar } from "../base/yaml/schema.ts";
import type { Config, McpServerConfig } from "../workflow/config.ts";

/** Two underscores end a server's name within a tool's. */
const NAME = /^(?=.{1,30}$)[a-z\d-]+(_[a-z\d-]+)*$/i;
const NAME_RULE = "Name a server with up to 30 letters, digits, hyphens and single underscores.";

export const mcpName = scalar(NAME_RULE, (text) => (NAME.test(text) ? text : undefined));

const text = scalar("Give one text. Put it in quotes if it holds a colon or a brace.", (given) => given, {
  type: ["string", "number", "boolean"],
});

/** The schema of a mapping whose keys the user chooses. */
export function mappingOf<T>(value: z.ZodType<T>, key: RegExp, remedy: string) {
  const checked = (given: unknown = {}, context: z.core.$RefinementCtx) => {
    if (!isMapping(given)) return refuse(context, given, "Write NAME: VALUE for each.");
    for (const name of Object.keys(given)) if (!key.test(name)) refuse(context, given, remedy, name);
    return given;
  };
  return shaped(z.preprocess(checked, z.record(z.string(), value)), () => ({
    type: ["object", "null"],
    additionalProperties: jsonSchemaOf(value),
  }));
}

const serverFields = fields(
  {
    type: keyword(["stdio", "http"]).optional().describe("Follows from `command` or `url`."),
    command: text.optional().describe("The program, which runs in the story's worktree and sandbox."),
    args: listOf(text).describe("Its arguments."),
    env: mappingOf(text, /^[a-z_]\w*$/i, "Give a variable's name.").describe("Further variables for it."),
    url: text.optional().describe("The address of a server that speaks Streamable HTTP."),
    headers: mappingOf(text, /^[\w-]+$/, "Give a header's name.").describe("Sent to that address."),
    tools: listOf(text).optional().describe("The tools to offer. By default, all."),
  },
  "refuse",
);

const server = shaped(
  serverFields.transform(({ command, args, env, url, headers, tools }, context): McpServerConfig => {
    if (command && !url) return { command, args, env, tools };
    if (url && !command) return { url, headers, tools };
    return refuse(context, {}, "Give either `command` or `url`.");
  }),
  () => jsonSchemaOf(serverFields),
);

export const mcpServers = mappingOf(server, NAME, NAME_RULE);

/** A fault for each server that a role is given and `mcp` does not have. */
export function unknownServers({ mcp, roles }: Pick<Config, "mcp" | "roles">): Fault[] {
  const known = Object.keys(mcp);
  return Object.entries(roles).flatMap(([role, settings]) =>
    (settings?.mcp ?? [])
      .filter((name) => !known.includes(name))
      .map((name) => ({
        path: ["roles", role, "mcp"],
        message: `The config gives ${role} the server "${name}", which is not under \`mcp\`. ${known.length > 0 ? suggest(name, known) : "Add it there."}`,
      })),
  );
}
