// What a command needs no approval for once a sandbox bounds what it can do.
import { basename } from "node:path";
import { isInside } from "../base/files.ts";
import { type Objection, UNLISTED } from "./effects.ts";
import type { Part, Touch } from "./parts.ts";
import { list } from "./programs/options.ts";
import { subcommandsIn } from "./programs/project-work.ts";
import type { Scope } from "./scope.ts";

export const SANDBOXED = "default:sandboxed";

/** The programs and subcommands that change something far away. They are asked about wherever they run. */
const DEPLOYERS = list(`ansible ansible-playbook aws az cdk doctl eb firebase fly flyctl gcloud gh helm heroku kamal
  kubectl netlify pulumi railway sam serverless sls terraform tofu wrangler`);
const DEPLOYING = /^(push|upload|apply|destroy|rollout)$|deploy|publish|release|migrate/;

const TEMPORARY = ["/tmp", "/var/tmp", "/dev/shm"];

/** The default asks that the sandbox answers, each with the condition on which it does. */
const ANSWERED: Record<string, (scope: Scope, part: Part, touch?: Touch) => boolean> = {
  "default:inline-code": () => true,
  "default:dependency": () => true,
  "default:network": ({ sandbox }) => sandbox?.guardsNetwork === true,
  [UNLISTED]: (_, { words: [program = "", ...args] }) =>
    !DEPLOYERS.includes(basename(program)) && !subcommandsIn(args).some((word) => DEPLOYING.test(word)),
  "default:outside": (scope, _, touch) => touch !== undefined && isTemporary(touch.path, scope),
};

/** Whether the sandbox makes it needless to ask about an objection to a part of a command line. */
export function isAnsweredBySandbox(objection: Objection, scope: Scope, part: Part, touch?: Touch): boolean {
  return scope.sandbox !== undefined && ANSWERED[objection.rule]?.(scope, part, touch) === true;
}

/** Whether a path names a file in the commands' own temporary folders. The operator's may lie at such a path too. */
function isTemporary(path: string, { sandbox, checkout, home, state, worktree, scratch }: Scope): boolean {
  const holds = (folder: string) => isInside(folder, path);
  return (
    sandbox?.hasOwnTmp === true && TEMPORARY.some(holds) && ![checkout, home, worktree, scratch, ...state].some(holds)
  );
}
