// Judges one use of one path.
import { basename, dirname, join, relative } from "node:path";
import { isInside } from "../base/files.ts";
import { STEERING_AT_ROOT, STEERING_NAMES } from "../workflow/steering-files.ts";
import type { Access, Objection } from "./effects.ts";
import { globMatcher } from "./globs.ts";
import type { Touch } from "./parts.ts";
import { folded, kindOf, readableNamesIn } from "./paths.ts";
import { matchesPath, type Rule } from "./rule.ts";
import type { Scope } from "./scope.ts";
import { SOME, shown, UNKNOWN } from "./unknowns.ts";

const SECRETS = /^\.env(rc|\..+)?$/i;
const SAMPLES = /\.(example|sample|template|dist)$/i;

const STEERING_MATCHERS = STEERING_NAMES.map((name) => globMatcher(name, { ignoreCase: true }));

const TOOLS_OF_RULES = { Read: ["read_file", "list_files", "search_files"], Edit: ["edit_file", "write_file"] };

/** The kind of rule that governs an access. */
export function familyOf(access: Access): "Read" | "Edit" {
  return ["write", "replace", "remove"].includes(access) ? "Edit" : "Read";
}

function reachesBelow(access: Access): boolean {
  return access === "replace" || access === "remove";
}

/**
 * A path to match rules against: one that stands for the files that `find` would come upon, or else the path itself.
 */
function sampleOf(path: string): string {
  return path.includes(SOME) ? path.replace(new RegExp(`${SOME}$`), "*").replace(SOME, "") : path;
}

/** Whether a rule is about the tools of this family. */
function covers({ tool, specifier }: Rule, family: "Read" | "Edit"): boolean {
  const tools = TOOLS_OF_RULES[family];
  // Without a path, only Read and Edit stand for their whole family.
  return specifier === undefined ? tool === tools[0] : tools.includes(tool ?? "");
}

/**
 * Whether an allow rule covers this use. It must match where the path really leads. Permission to edit a path includes
 * permission to read it.
 */
export function allows(rule: Rule, { access, path }: Touch, scope: Scope): boolean {
  if (access === "run" || access === "work" || path === UNKNOWN) return false;
  if (rule.specifier === undefined) return covers(rule, familyOf(access));
  return (covers(rule, familyOf(access)) || covers(rule, "Edit")) && matchesPath(rule.specifier, sampleOf(path), scope);
}

/**
 * Whether an ask or deny rule covers this use. It holds for a link and its target, and for both copies of a file of the
 * repository.
 */
export function restricts(rule: Rule, { access, path, written }: Touch, scope: Scope): boolean {
  const { specifier } = rule;
  if (access === "work" || !covers(rule, familyOf(access))) return false;
  if (specifier === undefined) return true;
  const [real, worktree] = [folded(path, scope), folded(scope.worktree, scope)];
  const [here, there] = isInside(worktree, real)
    ? [worktree, scope.checkout]
    : [folded(scope.checkout, scope), scope.worktree];
  const twin = isInside(here, real) && !isInside(scope.scratch, path) ? [join(there, relative(here, real))] : [];
  const manner = { orBelow: reachesBelow(access), ignoresCase: scope.ignoresCase };
  return [path, written, ...twin].some((each) => matchesPath(specifier, sampleOf(each), scope, manner));
}

/** What the built-in defaults hold against this use, if anything. */
export function objectionTo(touch: Touch, scope: Scope): Objection | undefined {
  const { access, path } = touch;
  // Reading cannot break what is always denied, so an ordinary rule may allow it unseen.
  if (path === UNKNOWN) return { ...unclear("A path in this command"), hidden: access !== "read" && access !== "look" };
  const changes = familyOf(access) === "Edit";
  const isOwn = [scope.worktree, scope.sandbox?.tmp].some((own) => own && isInside(own, path));
  const name = shown(isInside(scope.worktree, path) ? relative(scope.worktree, path) || "." : path);

  if (!isOwn && (changes || access === "work")) return outsideChange(touch, name, scope);
  const guarded = changes ? protectionOf(touch, scope) : undefined;
  if (guarded) return guarded;
  if (access !== "look" && [path, touch.written].some(holdsSecrets)) {
    return ask("env-file", `${name} may hold secrets; work from the example file or the documentation instead.`);
  }
  if (changes && isInside(scope.worktree, path) && isSensitive(touch, scope)) {
    return ask("sensitive-file", `${name} steers CI, deployment or agents; change it only if the story requires that.`);
  }
  if (isOwn || (access !== "run" && scope.readable.some((readable) => isInside(readable, path)))) return undefined;
  return ask("outside", `${name} is outside this story's worktree; use the files in ${scope.worktree}.`);
}

/** Whether a change reaches a file that steers CI, a deployment or later agents. */
function isSensitive({ access, path: whole }: Touch, scope: Scope): boolean {
  const path = folded(relative(scope.worktree, sampleOf(whole)), scope);
  const atRoot = STEERING_AT_ROOT.flatMap((each) => [each, join(scope.folder ?? "", each)]).map((each) =>
    folded(each, scope),
  );
  return (
    atRoot.some((each) => isInside(each, path) || (reachesBelow(access) && isInside(path, each))) ||
    path.split("/").some((name) => STEERING_MATCHERS.some((matches) => matches(name)))
  );
}

function holdsSecrets(path: string): boolean {
  const name = basename(sampleOf(path)).replace(/^\*|\*$/g, "");
  return SECRETS.test(name) && !SAMPLES.test(name) && kindOf(path) !== "folder";
}

/** The objection to changing or building outside the worktree: a denial where the place is the operator's or the loop's. */
function outsideChange({ access, path }: Touch, name: string, scope: Scope): Objection {
  const [folder = path] = path.split(`/${SOME}`);
  const isWide = reachesBelow(access) || path.includes(SOME);
  const holds = (outer: string, inner: string) => isInside(folded(outer, scope), folded(inner, scope));
  const isOurs = [scope.checkout, scope.worktree, ...scope.state].some(
    (ours) => holds(ours, path) || (isWide && holds(folder || "/", ours)),
  );
  const remedy = `work in ${scope.worktree}, and keep temporary files in ${scope.scratch}`;
  return isOurs
    ? { action: "deny", rule: "always:outside", reason: `${name} belongs to the operator or the loop; ${remedy}.` }
    : ask("outside", `${name} is outside this story's worktree; ${remedy}.`);
}

/** The objection to a change that reaches a protected path, or may. */
function protectionOf({ access, path, written }: Touch, scope: Scope): Objection | undefined {
  const [folder = path, named] = path.split(`/${SOME}`);
  // Some file systems ignore letter case.
  const fold = (each: string) => folded(each, { ignoresCase: true });
  const holds = (outer: string, inner: string) => isInside(fold(outer), fold(inner));
  const inWorktree = (each: string) => join(scope.worktree, each).replace(/\/$/, "");
  const notebooks = (scope.notebooks ?? []).map((each) => fold(inWorktree(each)));
  const notes = [path, written].filter((each) => /\.md$/i.test(each) && notebooks.includes(fold(dirname(each))));
  const guarded = [...[".git", ...scope.protectedPaths].map(inWorktree), ...notes];
  const below = guarded.filter((each) => holds(folder, each));
  const hit =
    guarded.find((each) => holds(each, folder) || holds(each, written)) ??
    (named === undefined ? below.find(() => reachesBelow(access)) : below.find((each) => isFound(each, folder, named)));
  if (hit === undefined) return undefined;
  const name = relative(scope.worktree, hit);
  if (named === "" && below.includes(hit)) return unclear(`Whether this changes ${name}`);
  const reason = `${name} is kept by the loop and the operator; leave it as it is, and say in your verdict what should change.`;
  return { action: "deny", rule: "always:protected", reason };
}

/** Whether a search of `folder` for that name could come upon the path, a folder above it or a file in it. */
function isFound(path: string, folder: string, named: string): boolean {
  if (!kindOf(path)) return false;
  const names = [relative(folder, path), ...readableNamesIn(path, { recursive: true })].flatMap((each) =>
    each.split("/"),
  );
  return named === "" || names.some(globMatcher(named, { ignoreCase: true }));
}

function ask(name: string, reason: string): Objection {
  return { action: "ask", rule: `default:${name}`, reason };
}

function unclear(what: string): Objection {
  return {
    ...ask("unclear", `${what} is only known once the line runs; name the files or a narrower folder.`),
    hidden: true,
  };
}
