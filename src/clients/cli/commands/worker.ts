import { hostname } from "node:os";
import { EXIT } from "../../../base/errors.ts";
import { plain } from "../../../base/text.ts";
import { hiveOf } from "../../../hive/inspect.ts";
import { DEFAULT_DOMAIN } from "../../../hive/protocol.ts";
import { runWorker } from "../../../hive/worker/worker.ts";
import { readConfig } from "../../../project/config.ts";
import { findRoot } from "../../../project/locate.ts";
import { describe } from "../../../workflow/describe.ts";
import type { Emit } from "../../../workflow/event.ts";
import { interruptSignal } from "../interrupt.ts";
import type { CliCommand, LoopFlags } from "../invocation.ts";

type Flags = Pick<LoopFlags, "backend"> & { domain?: string[]; slots?: number; name?: string };

export const run: CliCommand<Flags> = async (place, _args, flags) => {
  const { domain = [DEFAULT_DOMAIN], slots = 1, name = hostname(), backend } = flags;
  const root = findRoot(place);
  const config = readConfig(root);
  const options = { name, domains: [...new Set(domain)], slots, backend, env: process.env, log };
  const { reason, exit } = await runWorker({ root, config }, hiveOf(config), {
    ...options,
    interrupt: interruptSignal(),
  });
  if (exit !== EXIT.ok) console.error(plain(reason));
  return exit;
};

const log: Emit = (event) => {
  const ts = new Date().toISOString();
  const words = describe({ v: 1, ts, ...event });
  if (words) console.log([ts, event.story, words].filter(Boolean).join(" "));
};
