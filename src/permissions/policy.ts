// The one policy for every back end: deny beats ask beats allow, and what nothing allows is asked.
import { basename } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../base/files.ts";
import { oneLine } from "../base/text.ts";
import { isWebTool } from "../workflow/delegation.ts";
import { toolsNamed } from "../workflow/tool.ts";
import type { Decision, ToolCall } from "../workflow/tool-call.ts";
import { allows, familyOf, objectionTo, restricts } from "./access.ts";
import { isAnsweredBySandbox, SANDBOXED } from "./confined.ts";
import { type Access, type Objection, UNLISTED, UNPARSABLE } from "./effects.ts";
import { partsOf } from "./line.ts";
import { type Part, quoted, type Touch, touchOf } from "./parts.ts";
import { from, realPath } from "./paths.ts";
import { rowOf } from "./programs/options.ts";
import { commandRule, isExactly, matchesCommand, matchesTool, pathRule, type Rule, toolRule } from "./rule.ts";
import type { Rules } from "./rules.ts";
import type { Scope } from "./scope.ts";
import { isKnown, shown } from "./unknowns.ts";
import { matchesHostRule, NETWORK } from "./web-rules.ts";

const FILE_TOOLS: Record<string, Access> = {
  read_file: "read",
  search_files: "read",
  list_files: "look",
  write_file: "write",
  edit_file: "write",
};
const OWN_TOOLS: string[] = ["todo_write", "submit_verdict", ...toolsNamed("Agent")];

/** The most rules to suggest for one line. Beyond this many, one rule for the whole line is easier to read. */
const MOST_SUGGESTIONS = 4;

/**
 * Decides whether a tool call is allowed, denied or must be asked about. The strictest decision on any part of it wins.
 */
export async function judge(call: ToolCall, rules: Rules, given: Scope): Promise<Decision> {
  const scope = resolved(given);
  const actsOnFiles = (call.acts ?? [call]).every(({ tool }) => rowOf(FILE_TOOLS, tool));
  return strictest(decisionsOn(call, rules, scope), allowed(actsOnFiles ? "default:files" : "default:routine"));
}

/** The decisions on each part of a call that a rule or a default has something to say about. */
function decisionsOn(call: ToolCall, rules: Rules, scope: Scope): Decision[] {
  const cwd = from(startOf(scope), call.cwd ?? startOf(scope));
  const access = rowOf(FILE_TOOLS, call.tool);
  const byName = restrictions(rules, (rule) => rule.specifier === undefined && matchesTool(rule, call), call.tool);
  if (call.acts) return [...byName, ...call.acts.flatMap((act) => decisionsOn(act, rules, scope))];
  if (call.tool === "run_command")
    return [...byName, ...judgeLine(textOf(call.input.command).trim(), cwd, rules, scope)];
  if (call.tool === NETWORK) return judgeHost(call, rules);
  if (!access) return [...byName, ...judgeTool(call, rules, scope)];
  const touches = pathsOf(call, scope).flatMap((path) => touchOf(access, path, cwd));
  return [...byName, ...touches.flatMap((touch) => judgeFile(call, touch, rules, scope))];
}

/** The folder in which calls and commands start. */
function startOf({ worktree, folder }: Scope): string {
  return folder ? from(worktree, folder) : worktree;
}

/** The scope with its links resolved, since the paths that are compared with it have theirs resolved too. */
function resolved(scope: Scope): Scope {
  const real = (path: string) => realPath(path);
  return {
    ...scope,
    worktree: real(scope.worktree),
    checkout: real(scope.checkout),
    scratch: real(scope.scratch),
    readable: scope.readable.map(real),
    state: scope.state.map(real),
  };
}

function strictest(decisions: Decision[], fallback: Decision): Decision {
  const asks = decisions.filter(({ action }) => action === "ask");
  const deciding = decisions.find(({ action }) => action === "deny") ?? asks[0] ?? decisions[0] ?? fallback;
  const canBeLifted = deciding.action === "ask" && asks.every(({ suggestions }) => suggestions.length > 0);
  const suggestions = canBeLifted ? [...new Set(asks.flatMap((ask) => ask.suggestions))] : [];
  return { action: deciding.action, rule: deciding.rule, reason: oneLine(shown(deciding.reason), 600), suggestions };
}

function allowed(rule: string): Decision {
  return { action: "allow", rule, reason: `Allowed by ${rule}.`, suggestions: [] };
}

/** The decisions of the user's own deny and ask rules that match. No allow rule lifts these. */
function restrictions(rules: Rules, matches: (rule: Rule) => boolean, what: string): Decision[] {
  const wording = { deny: "forbids", ask: "requires approval for" };
  return (["deny", "ask"] as const).flatMap((action) =>
    rules[action].filter(matches).map(({ text }) => ({
      action,
      rule: text,
      reason: `The rule ${text} ${wording[action]} \`${oneLine(what, 120)}\`; do the work without it if you can.`,
      suggestions: [],
    })),
  );
}

/** Turns an objection into a decision. `allowing` is the rule that allows it after all, if any. Nothing lifts a deny. */
function weigh(objection: Objection, allowing: string | undefined, suggestions: string[]): Decision {
  return objection.action === "ask" && allowing !== undefined ? allowed(allowing) : { ...objection, suggestions };
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/**
 * The paths that a file tool reaches. They take in a glob's fixed start, which can lead out of the folder that it is
 * given.
 */
function pathsOf({ tool, input }: ToolCall, scope: Scope): string[] {
  const path = textOf(input.path).replace(/^~(?=\/|$)/, () => scope.home) || ".";
  const glob = textOf(tool === "list_files" ? input.pattern : input.glob);
  if (glob === "") return [path];
  const { base, glob: tail } = picomatch.scan(glob);
  const climbs = tail.match(/(?<![^/{,])\.\.(?![^/},])/g) ?? [];
  return [from(path, [base || ".", ...climbs].join("/"))];
}

function judgeFile(call: ToolCall, touch: Touch, rules: Rules, scope: Scope): Decision[] {
  const objection = objectionTo(touch, scope);
  const allowing = rules.allow.find(
    (rule) => allows(rule, touch, scope) || (rule.specifier === undefined && matchesTool(rule, call)),
  );
  // A rule for a folder covers all below it, which for the home folder is nothing like narrow.
  const suggestions = isInside(touch.path, realPath(scope.home))
    ? []
    : [pathRule(familyOf(touch.access), touch.path, scope)];
  return [
    ...restrictions(rules, (rule) => restricts(rule, touch, scope), touch.written),
    ...(objection ? [weigh(objection, allowing?.text, suggestions)] : []),
  ];
}

/** Judges a tool that takes neither a path nor a command. */
function judgeTool(call: ToolCall, rules: Rules, { mcpServers = [] }: Scope): Decision[] {
  const matches = (rule: Rule) => matchesTool(rule, call);
  const reason = `No rule allows the tool ${call.tool}; use the tools that you were given.`;
  const isOwn = OWN_TOOLS.includes(call.tool) || (call.role === "web-researcher" && isWebTool(call.tool));
  const isGiven = mcpServers.some((server) => call.tool.startsWith(`mcp__${server}__`));
  const allowing = isOwn || isGiven ? "default:own-tools" : rules.allow.find(matches)?.text;
  return [
    ...restrictions(rules, matches, call.tool),
    weigh({ action: "ask", rule: UNLISTED, reason }, allowing, [toolRule(call)]),
  ];
}

/** Judges a confined command's request to a host that the sandbox does not list. */
function judgeHost(call: ToolCall, rules: Rules): Decision[] {
  const matches = (rule: Rule) => matchesHostRule(rule, call);
  const { hostname } = new URL(textOf(call.input.url));
  const reason = `A command wants to reach ${hostname}, which is not among the sandbox's hosts (sandbox.hosts).`;
  return [
    ...restrictions(rules, matches, hostname),
    weigh({ action: "ask", rule: "default:host", reason }, rules.allow.find(matches)?.text, [toolRule(call)]),
  ];
}

/** Judges each part of a command line. */
function judgeLine(line: string, cwd: string, rules: Rules, scope: Scope): Decision[] {
  const { setup, format, checks } = scope.commands;
  const trusted = [
    ...[setup, format, ...checks].flatMap((text) => (text ? [{ text, rule: "default:project-command" }] : [])),
    ...scope.storyCommands.map((text) => ({ text, rule: "default:story-command" })),
  ];
  const wholeLine =
    rules.allow.find((rule) => isExactly(rule, line))?.text ?? trusted.find(({ text }) => text.trim() === line)?.rule;

  /**
   * The rule that forgives an objection because the part is in a trusted command. With further arguments, only its
   * being unlisted is forgiven.
   */
  const trustedBy = ({ words }: Part, objection: Objection) =>
    trusted.find(({ text }) =>
      partsOf(text, startOf(scope), scope).some(
        (known) =>
          known.words.length > 0 &&
          known.words.every((word, at) => word === words[at]) &&
          (known.words.length === words.length ||
            (objection.rule === UNLISTED && known.objections.some(({ rule }) => rule === UNLISTED))),
      ),
    )?.rule;

  function decide(part: Part, objection: Objection, touch?: Touch): Decision {
    if (objection.action === "deny" || objection.rule === UNPARSABLE) return weigh(objection, undefined, []);
    if (objection.hidden) return weigh(objection, wholeLine, [commandRule(line)]);
    const allowing = rules.allow.find(
      (rule) => part.spellings.some((text) => matchesCommand(rule, text)) || (touch && allows(rule, touch, scope)),
    );
    const isRedirection = touch && part.words.length === 0 && isKnown(touch.path);
    const suggestion = isRedirection
      ? pathRule(familyOf(touch.access), touch.path, scope)
      : commandRule(part.exact ?? line);
    const bySandbox = isAnsweredBySandbox(objection, scope, part, touch) ? SANDBOXED : undefined;
    return weigh(objection, allowing?.text ?? wholeLine ?? trustedBy(part, objection) ?? bySandbox, [suggestion]);
  }

  const decisions = partsOf(line, cwd, scope).flatMap((part) => [
    ...restrictions(rules, (rule) => namesOf(part).some((text) => matchesCommand(rule, text)), part.words.join(" ")),
    ...part.objections.map((objection) => decide(part, objection)),
    ...part.touches.flatMap((touch) => {
      const objection = objectionTo(touch, scope);
      return [
        ...restrictions(rules, (rule) => restricts(rule, touch, scope), touch.written),
        ...(objection ? [decide(part, objection, touch)] : []),
      ];
    }),
  ]);
  const spansParts = (rule: Rule) => /[|;&<>]/.test(rule.specifier ?? "") && matchesCommand(rule, line);
  return [...restrictions(rules, spansParts, line), ...condensed(decisions, commandRule(line))];
}

/**
 * The texts that a deny or ask rule is matched against, so that a rule against `curl` also holds for `/usr/bin/curl`.
 */
function namesOf({ words: [program, ...args], spellings }: Part): string[] {
  return program === undefined ? [] : [...spellings, quoted([basename(program), ...args])];
}

/** Suggests the rule for the whole line alone, if it is needed anyway or the other suggestions are too many. */
function condensed(decisions: Decision[], lineRule: string): Decision[] {
  const suggested = new Set(decisions.flatMap(({ suggestions }) => suggestions));
  if (!suggested.has(lineRule) && suggested.size <= MOST_SUGGESTIONS) return decisions;
  return decisions.map((each) => (each.suggestions.length > 0 ? { ...each, suggestions: [lineRule] } : each));
}
