// The checks of a Node project or workspace, from what its scripts do as well as from their names.

import { join, relative } from "node:path";
import type { ProjectCommands } from "../../workflow/config.ts";
import { type Folder, folderAt } from "../folder.ts";
import { foldersDownTo } from "../project.ts";
import { node, nodeProject, scriptCommand } from "../toolchains.ts";
import { shellWord } from "./ci-commands.ts";
import { membersOf, reachedBy, whyUnfit } from "./scripts.ts";

const TYPE_CHECKER = /(^|[ /])(tsc|tsgo|vue-tsc|svelte-check|astro check|nux[ti] typecheck)( |$)/;

interface Kind {
  names: RegExp[];
  /** Matches a script of this kind by what it runs, whatever its name. */
  runs?: RegExp;
}

/** The kinds of script, in the order that they run, each with its names by preference. Other packages' types need the build. */
const KINDS: Kind[] = [
  { names: [/^lint$/, /^lint[:-](check|ci)$/] },
  { names: [/^(format|fmt|prettier)[:-]check$|^check[:-]format$/] },
  { names: [/^build$/] },
  { names: [/^type-?check$/], runs: TYPE_CHECKER },
  { names: [/^test$/, /^test:(ci|run)$/, /^test[:-]unit$/] },
];

/** Returns the commands of the package at `path`. Its checks include unfit ones, which the caller reports and drops. */
export function nodeCommands(folder: Folder, path: string): ProjectCommands | undefined {
  const project = nodeProject(folder);
  if (!project) return undefined;
  const workspace = workspaceAround(path);
  const manager = nodeProject(folderAt(workspace ?? path))?.manager ?? project.manager;
  const members = membersOf(path);

  const checks = KINDS.flatMap((kind) => {
    const own = scriptsOf(kind, path, manager);
    const commands = own.map((name) => scriptCommand(manager, name, project.scripts[name]));
    return commands.some((command) => !whyUnfit(command, path))
      ? commands
      : [...commands, ...inMembers(kind, path, members, manager)];
  });
  const hasTypes =
    "typescript" in project.devDependencies && /"compilerOptions"|"extends"/.test(folder.read("tsconfig.json"));
  const checksTypes = checks.some((check) =>
    reachedBy(check, path).some((command) => TYPE_CHECKER.test(command) || /\b(next|ng|nest) build/.test(command)),
  );
  if (hasTypes && !checksTypes && members.length === 0 && !/"references"/.test(folder.read("tsconfig.json")))
    checks.unshift(`${{ npm: "npx", pnpm: "pnpm exec", bun: "bunx" }[manager] ?? manager} tsc --noEmit`);

  const { setup, format } = node(folder) ?? {};
  if (!workspace) return { setup, format, checks };
  const install = node(folderAt(workspace))?.setup;
  return {
    setup: install && `(cd ${relative(path, workspace)} && ${install})`,
    format: format?.replace(/^npm/, manager),
    checks,
  };
}

/** Returns the workspace above `path` of which it is a package, if there is one. */
function workspaceAround(path: string): string | undefined {
  return foldersDownTo(path).findLast((each) => membersOf(each).includes(relative(each, path)));
}

/** Lists a package's scripts of one kind, up to the first that is fit to be a check. */
function scriptsOf({ names, runs }: Kind, path: string, manager: string): string[] {
  const scripts = Object.entries(nodeProject(folderAt(path))?.scripts ?? {}).filter(([, script]) => script.trim());
  const named = names.flatMap((pattern) => scripts.filter(([name]) => pattern.test(name)));
  const doing = scripts.filter(
    ([name, script]) =>
      !/^(pre|post)|build|dev|start|watch|test$|^lint$/.test(name) &&
      runs?.test(script) &&
      /check|type|tsc|noEmit/.test(`${name} ${script.replace("tsc", "")}`),
  );
  const found = [...new Set([...named, ...doing].map(([name]) => name))];
  const fit = found.findIndex((name) => !whyUnfit(`${manager} run ${name}`, path));
  return fit < 0 ? found : found.slice(0, fit + 1);
}

/** Returns the commands that run one kind of script in a workspace's packages: in all at once, where that is safe. */
function inMembers(kind: Kind, path: string, members: string[], manager: string): string[] {
  const uses = members.flatMap((member) =>
    scriptsOf(kind, join(path, member), manager).map((name) => ({ member, name })),
  );
  return [...new Set(uses.map(({ name }) => name))].flatMap((name) => {
    const together = { pnpm: `pnpm -r run ${name}`, npm: `npm run ${name} --workspaces --if-present` }[manager];
    const each = uses.flatMap(({ member, name: own }) => {
      const script = nodeProject(folderAt(join(path, member)))?.scripts[name];
      return own === name ? `cd ${shellWord(member)} && ${scriptCommand(manager, name, script)}` : [];
    });
    const needsOptions = each.some((command) => /CI=true|--watch=false/.test(command));
    return together && !needsOptions && !whyUnfit(together, path) ? together : each;
  });
}
