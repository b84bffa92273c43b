// Agents may read the repository and arrange their own files. History, branches and .git belong to the loop.
import { basename, dirname } from "node:path";
import { isInside } from "../../base/files.ts";
import {
  type Access,
  asks,
  type Context,
  type Effect,
  forbids,
  interprets,
  type Program,
  prints,
  runs,
  touches,
  unclear,
  unlisted,
  when,
} from "../effects.ts";
import { isGlob } from "../globs.ts";
import { from, kindOf } from "../paths.ts";
import { isKnown, someBelow, someNamed, UNKNOWN } from "../unknowns.ts";
import { expandOptionsOf } from "./abbreviations.ts";
import { each, leadingOptionsOf, list, optionsOf, rowOf } from "./options.ts";
import { move } from "./writers.ts";

const HARMLESS_SETTING = /^(color\.|advice\.|user\.|core\.quotepath=|diff\.(renames|noprefix)=|core\.pager=(cat)?$)/i;

const refused: Program = (_, { name }) =>
  forbids(
    "git",
    `Only the loop changes commits, branches and .git, so \`git ${name}\` is refused; leave your changes in the working tree, and use \`git diff\`, \`git show\` or \`git restore\` for earlier versions.`,
  );

const reads: Program = (args, { name, cwd }) => {
  const options = optionsOf(args, "--output -S -G -e");
  const files = options.operands
    .map((operand) => operand.replace(/^[^:]+:(?=.)/, ""))
    .filter((path) => kindOf(from(cwd, path)));
  const globs = name === "ls-files" && options.operands.every(isGlob) ? options.operands : [];
  const isListing = name === "ls-files" || options.has("--name-only") || (name === "grep" && options.has("-l"));
  return [
    ...touches("look", "."),
    ...touches(["diff", "show", "blame", "grep"].includes(name) ? "read" : "look", ...files),
    ...touches("write", ...options.values("--output")),
    ...when(name === "grep" && options.has("-O --open-files-in-pager"), unlisted("git grep -O")),
    ...when(isListing, prints(...someNamed(files, globs))),
  ];
};

/** A subcommand that reads when its first operand is one of these words; `-` stands for none. */
function readsWith(words: string, otherwise = refused): Program {
  return (args, context) =>
    (list(words).includes(optionsOf(args).operands[0] ?? "-") ? reads : otherwise)(args, context);
}

/** Models `git branch` and `git tag`, which only list unless they are given a name or one of the `changing` options. */
function listsRefs(changing: string): Program {
  const filters = "--contains --no-contains --merged --no-merged --points-at --sort --format";
  return (args, context) => {
    const options = optionsOf(args, filters);
    const creates = options.operands.length > 0 && !options.has("-l --list");
    return (creates || options.has(changing) ? refused : reads)(args, context);
  };
}

/**
 * The effect of changing the index of the repository that git would find. Git run elsewhere in the checkout finds the
 * operator's repository, not the story's.
 */
function changesIndex({ cwd, scope }: Context): Effect[] {
  return touches("work", !isInside(scope.worktree, cwd) && isInside(scope.checkout, cwd) ? scope.checkout : ".");
}

function changes(access: Access, pathspecs: string[], context: Context): Effect[] {
  const paths = pathspecs.map((path) => {
    if (path.startsWith(":") || isGlob(dirname(path))) return UNKNOWN;
    return isKnown(path) && isGlob(path) ? someBelow(dirname(path), basename(path)) : path;
  });
  return [...changesIndex(context), ...touches(access, ...paths)];
}

/** Tells `git checkout main -- file` from `git checkout file` and `git checkout main`. */
function revisionAndPaths(args: string[], { cwd }: Context): { revision?: string; paths: string[] } {
  const { operands } = optionsOf(args);
  const afterDashes = args.includes("--") ? args.length - args.indexOf("--") - 1 : undefined;
  const [first = "."] = operands;
  const startsWithPath = afterDashes === undefined ? kindOf(from(cwd, first)) : afterDashes === operands.length;
  return startsWithPath ? { paths: operands } : { revision: first, paths: operands.slice(1) };
}

/**
 * The effect of restoring `paths` from a revision. Going back to HEAD leaves protected files as they should be; another
 * revision may not.
 */
function restores(revision: string | undefined, paths: string[], context: Context): Effect[] {
  return changes(revision === undefined || revision === "HEAD" ? "write" : "replace", paths, context);
}

const checkout: Program = (args, context) => {
  const { revision, paths } = revisionAndPaths(args, context);
  const switches = paths.length === 0 || optionsOf(args).has("-b -B --orphan --detach -t --track");
  return switches ? refused(args, context) : restores(revision, paths, context);
};

const restore: Program = (args, context) => {
  const options = optionsOf(args, "-s --source");
  return restores(options.values("-s --source").at(-1), options.operands, context);
};

const discards = (what: string) =>
  asks("discard", `\`git ${what}\` throws away work wholesale; name the files to \`git restore\` or \`rm\` instead.`);

const reset: Program = (args, context) => {
  const { revision = "HEAD", paths } = revisionAndPaths(args, context);
  if (revision !== "HEAD" && paths.length === 0) return refused(args, context);
  return [...changesIndex(context), ...when(optionsOf(args).has("--hard --merge --keep"), discards("reset --hard"))];
};

const config: Program = (args, context) => {
  const options = optionsOf(args, "-f --file --type");
  const isChange =
    options.has("--unset --unset-all --add -e --edit --remove-section") || options.operands[0] === "edit";
  const isQuery = options.has("--get --get-all --get-regexp") || options.operands[0] === "get";
  return when(isChange || (options.operands.length > 1 && !isQuery), refused(args, context));
};

const other: Program = (_, context) => [...unlisted(`git ${context.name}`), ...changesIndex(context)];

const SUBCOMMANDS: Record<string, Program> = {
  ...each(
    `status diff log show blame annotate grep shortlog describe ls-files ls-tree cat-file rev-list merge-base name-rev
    show-ref show-branch for-each-ref diff-tree diff-index diff-files range-diff cherry check-ignore check-attr
    count-objects whatchanged version help var`,
    reads,
  ),
  ...each(
    `commit commit-tree merge pull push send-pack rebase cherry-pick revert am switch bisect update-ref replace
    filter-branch filter-repo fast-import subtree gc prune repack pack-refs maintenance sparse-checkout`,
    refused,
  ),
  "rev-parse": (args, context) => [
    ...reads(args, context),
    ...when(
      args.join() === "--show-toplevel" && isInside(context.scope.worktree, context.cwd),
      prints(context.scope.worktree),
    ),
  ],
  branch: listsRefs(
    "-d -D --delete -m -M --move -c -C --copy -f --force -u --set-upstream-to --unset-upstream --edit-description",
  ),
  tag: listsRefs("-d --delete -f --force"),
  stash: readsWith("list show"),
  worktree: readsWith("list"),
  notes: readsWith("- list show"),
  remote: readsWith("- show get-url"),
  submodule: readsWith("- status summary", (args, context) => [
    ...other(args, context),
    ...when(args[0] === "foreach", interprets(leadingOptionsOf(args.slice(1)).operands.join(" "))),
  ]),
  reflog: (args, context) => (["expire", "delete", "drop"].includes(args[0] ?? "") ? refused : reads)(args, context),
  "symbolic-ref": (args, context) =>
    when(optionsOf(args).operands.length > 1 || optionsOf(args).has("-d --delete"), refused(args, context)),
  fetch: (args, context) => (args.some((arg) => /^[^@:]+:(?!\/\/)/.test(arg)) ? refused : other)(args, context),
  credential: () => forbids("git", "The operator's stored logins are not for agents; do the work without them."),
  config,
  checkout,
  restore,
  reset,
  add: (args, context) => [...changesIndex(context), ...touches("look", ...optionsOf(args).operands.filter(isKnown))],
  rm: (args, context) => changes("remove", optionsOf(args).operands, context),
  mv: (args, context) => [...changesIndex(context), ...move(args, context)],
  clean: (args, context) =>
    when(!optionsOf(args, "-e").has("-n --dry-run"), [...discards("clean"), ...changesIndex(context)]),
  apply: (args, context) =>
    (optionsOf(args).has("--check --stat --numstat") && !args.includes("--apply") ? reads : other)(args, context),
};

/**
 * The effects of `git -c setting`. A setting can name a program for git to run, and an alias can stand for any
 * subcommand.
 */
function configures(setting: string, [subcommand, ...args]: string[]): Effect[] {
  const alias = `alias.${subcommand}=`;
  const meaning = setting.startsWith(alias) ? setting.slice(alias.length) : undefined;
  return [
    ...when(!HARMLESS_SETTING.test(setting), unclear(`What git does with \`-c ${setting}\``)),
    ...(meaning ? interprets([meaning.startsWith("!") ? meaning.slice(1) : `git ${meaning}`, ...args].join(" ")) : []),
  ];
}

export const git: Program = (args, context) => {
  const elsewhere = "--git-dir --work-tree --namespace --config-env";
  const options = leadingOptionsOf(args, `-C -c ${elsewhere}`);
  const [name, ...rest] = options.operands;
  if (name === undefined) return [];
  if (options.operands.length < args.length) {
    // Run again without git's own options, so that a rule such as `Bash(git fetch *)` sees it too.
    return [
      ...options.values("-c").flatMap((setting) => configures(setting, options.operands)),
      ...when(options.has(`${elsewhere} --exec-path`), unclear("The repository that git would use")),
      ...runs(["git", name, ...rest], {
        folder: [...options.values("-C"), ...options.values("--work-tree")].reduce(from, "."),
      }),
    ];
  }
  if (!isKnown(name)) return unclear("The git command");
  return (rowOf(SUBCOMMANDS, name) ?? other)(expandOptionsOf(`git ${name}`, rest), { ...context, name });
};
