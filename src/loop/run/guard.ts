// The permission policy, bound to one run in one worktree.
import { homedir } from "node:os";
import { headAndTail } from "../../base/text.ts";
import type { Worktree } from "../../git/worktree.ts";
import { judge } from "../../permissions/policy.ts";
import { loadRules, type Rules } from "../../permissions/rules.ts";
import { governingDocs } from "../../project/docs.ts";
import type { Emit } from "../../workflow/event.ts";
import { commandsOf, type Story } from "../../workflow/story.ts";
import type { Decision, ToolCall } from "../../workflow/tool-call.ts";
import { subjectOf } from "../../workflow/tool-call.ts";
import { protectedIn } from "../loop-files.ts";
import type { Workshop } from "../workshop.ts";
import { commandsIn } from "../worktree/project-commands.ts";

export interface Guard {
  /** As they stood when the run began. */
  rules: Rules;
  /** Judges a call without recording anything. */
  judge(call: ToolCall): Promise<Decision>;
  /** Judges a call and journals the decision with the rule that made it. */
  decide(call: ToolCall): Promise<Decision>;
}

const LONGEST_SUBJECT = 2000;

export function rulesOf({ project, paths }: Workshop): Rules {
  return loadRules({ root: project.root, config: project.config.permissions, localFile: paths.permissions });
}

export function guardFor(shop: Workshop, worktree: Worktree, emit: Emit, story?: Story): Guard {
  const { project, paths, files } = shop;
  const scope = {
    worktree: worktree.path,
    checkout: project.root,
    scratch: paths.scratch(worktree.branch),
    readable: [...governingDocs(project).paths, files.research, files.memory, paths.task(worktree.branch)],
    protectedPaths: protectedIn(files, worktree.path),
    notebooks: files.notebooks,
    state: [shop.repository.commonDir, shop.worktrees],
    commands: commandsIn(shop, worktree),
    storyCommands: story?.trusted ? commandsOf(story) : [],
    home: shop.shell.env.HOME ?? homedir(),
  };

  let rules = rulesOf(shop);
  const judgeNow = (call: ToolCall) => {
    try {
      rules = rulesOf(shop);
    } catch {
      // A settings file is half saved. The last good rules serve this run; the next one reports the fault.
    }
    return judge(call, rules, scope);
  };

  return {
    rules,
    judge: judgeNow,
    async decide(call) {
      const decision = await judgeNow(call);
      const { action, rule, reason } = decision;
      emit({
        type: "permission.decision",
        tool: call.tool,
        subject: headAndTail(subjectOf(call), LONGEST_SUBJECT),
        action,
        rule,
        reason,
      });
      return decision;
    },
  };
}
