// The HTTP server that OpenCode runs beside the protocol. Only that tells each response's cost, and what it waits for.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { parseJson } from "../../base/text.ts";

const USER = "ralph";

export const userConfig = z.object({
  model: z.string().optional(),
  mcp: z.record(z.string(), z.unknown()).default({}),
});

export const providerList = z.object({
  providers: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      source: z.string(),
      models: z.record(z.string(), z.object({ limit: z.object({ context: z.number() }).optional() })),
      key: z.unknown().optional(),
      env: z.array(z.string()).default([]),
      options: z
        .object({ apiKey: z.unknown().optional(), headers: z.record(z.string(), z.unknown()).catch({}) })
        .default({ headers: {} }),
    }),
  ),
  default: z.record(z.string(), z.string()),
});

export type Provider = z.infer<typeof providerList>["providers"][number];

export const folders = z.object({ state: z.string() });

/** The models last chosen on its own screen, the latest first. */
export const recentModels = z
  .object({ recent: z.array(z.object({ providerID: z.string(), modelID: z.string() })) })
  .catch({ recent: [] });

/** The part of a message that closes one response. */
export const stepPart = z.object({
  type: z.literal("step-finish"),
  id: z.string(),
  cost: z.number(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
});

export const messageList = z.array(
  z.object({
    info: z.object({
      error: z
        .object({ data: z.object({ statusCode: z.number().optional() }) })
        .optional()
        .catch(undefined),
    }),
    parts: z.array(z.unknown()),
  }),
);

const event = z.object({
  properties: z.union([
    z.object({ part: stepPart }),
    z.object({ status: z.object({ type: z.literal("retry"), message: z.string(), next: z.number() }) }),
    z.object({ info: z.object({ role: z.literal("user"), agent: z.string(), model: z.unknown() }) }),
  ]),
});

export type ServerEvent = z.infer<typeof event>["properties"];

export class OpenCodeServer {
  /** Without a password, any program on this machine could have it run commands. */
  private readonly password = randomUUID();

  constructor(private readonly port: number) {}

  get args(): string[] {
    return ["--hostname=127.0.0.1", `--port=${this.port}`, "--no-mdns"];
  }

  get env(): Record<string, string> {
    return { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: this.password };
  }

  /** Gets what is at `path`, or posts `body` to it. */
  async ask<T>(path: string, shape: z.ZodType<T>, body?: object): Promise<T> {
    return shape.parse(await json(await this.send(path, body)));
  }

  /** Resolves once events are passed on, which lasts as long as the program. `hear` gets nothing for those of no interest. */
  async listen(hear: (event?: ServerEvent) => void): Promise<void> {
    const lines = createInterface({ input: await this.send("/event") }).on("error", () => undefined);
    lines.on("line", (line) => {
      if (line.includes('"message.')) hear();
      const known = event.safeParse(parseJson(line.replace(/^data:/, ""))).data;
      if (known) hear(known.properties);
    });
    await once(lines, "line");
  }

  private async send(path: string, body?: object): Promise<IncomingMessage> {
    const sent = request({
      host: "127.0.0.1",
      port: this.port,
      path,
      method: body ? "POST" : "GET",
      auth: `${USER}:${this.password}`,
      headers: { "content-type": "application/json" },
      agent: false,
    });
    const [response] = await once(sent.on("error", () => undefined).end(body && JSON.stringify(body)), "response");
    if (response.statusCode === 200) return response;
    throw new Error(`its server answered ${response.resume().statusCode} for ${path}`);
  }
}
