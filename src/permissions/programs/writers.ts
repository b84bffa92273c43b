// Programs that make, move and remove files.
import { basename, dirname } from "node:path";
import { type Access, type Context, type Effect, type Program, prints, touches, unlisted, when } from "../effects.ts";
import { from, kindOf, linkTarget } from "../paths.ts";
import { each, optionsOf } from "./options.ts";

function onOperands(access: Access, valued = ""): Program {
  return (args) => touches(access, ...optionsOf(args, valued).operands);
}

/** Each source of `cp`, `mv` or `ln`, with the path that it will have. */
function transfers(args: string[], { cwd }: Context): { source: string; path: string }[] {
  const options = optionsOf(args, "-t --target-directory -S --suffix");
  const [folder] = options.values("-t --target-directory");
  const hasTarget = folder === undefined && options.operands.length > 1;
  const sources = hasTarget ? options.operands.slice(0, -1) : options.operands;
  const target = (hasTarget ? options.operands.at(-1) : folder) ?? ".";
  const isFolder = !hasTarget || sources.length > 1 || target.endsWith("/") || kindOf(from(cwd, target)) === "folder";
  const goesInside = isFolder && !options.has("-T --no-target-directory");
  const nameOf = (source: string) => (options.has("--parents") ? source : basename(source));
  return sources.map((source) => ({ source, path: goesInside ? `${target}/${nameOf(source)}` : target }));
}

/**
 * The link that is made at `path` if `source` is one. A moved or copied link still leads somewhere, and later parts of
 * the line may write through it.
 */
function carriedLink(source: string, path: string, cwd: string): Effect[] {
  const target = linkTarget(from(cwd, source));
  return target === undefined ? [] : [{ kind: "link", path, target }];
}

export const move: Program = (args, context) =>
  transfers(args, context).flatMap(({ source, path }) => [
    ...touches("read", source),
    ...touches("remove", source, path),
    ...carriedLink(source, path, context.cwd),
  ]);

const link: Program = (args, context) =>
  transfers(args, context).flatMap(({ source, path }): Effect[] =>
    optionsOf(args).has("-s --symbolic")
      ? [
          ...touches("remove", path),
          ...touches("read", optionsOf(args).has("-r --relative") ? source : from(dirname(path), source)),
          { kind: "link", path, target: optionsOf(args).has("-r --relative") ? from(context.cwd, source) : source },
        ]
      : // A hard link is the same file under a name that no rule protects.
        touches("write", source, path),
  );

const copy: Program = (args, context) =>
  optionsOf(args).has("-s --symbolic-link -l --link")
    ? link(args, context)
    : transfers(args, context).flatMap(({ source, path }) => [
        ...touches("read", source),
        ...touches("replace", path),
        ...carriedLink(source, path, context.cwd),
      ]);

const makeFolder: Program = (args) =>
  optionsOf(args, "-m --mode").operands.flatMap((path): Effect[] => [
    ...touches("write", path),
    { kind: "folder", path },
  ]);

const changeMode: Program = (args) => {
  // A mode such as -x looks like an option, and a mode taken for a file does no harm.
  const options = optionsOf(args);
  return touches(options.has("-R --recursive") ? "replace" : "write", ...options.operands);
};

const makeTemporary: Program = (args) => {
  const options = optionsOf(args, "-p");
  const [template = "tmp.XXXXXXXXXX"] = options.operands;
  const here = options.operands.length > 0 && !options.has("-t --tmpdir");
  const path = from(options.values("-p --tmpdir")[0] ?? (here ? "." : "/tmp"), template);
  return [...touches("write", path), ...prints(path), ...when(options.has("-d"), [{ kind: "folder", path }])];
};

const copyBlocks: Program = (args) => {
  const named = (key: string) => args.filter((arg) => arg.startsWith(key)).map((arg) => arg.slice(key.length));
  return [...touches("read", ...named("if=")), ...touches("write", ...named("of="))];
};

/**
 * Models a program that is not routine, and so is asked about. What it is known to write may still be denied outright.
 */
function unlistedWriter(program: Program): Program {
  return (args, context) => [...unlisted(context.name), ...program(args, context)];
}

export const WRITERS: Record<string, Program> = {
  ...each("rm rmdir unlink rimraf", onOperands("remove")),
  touch: onOperands("write", "-d --date -t -r --reference"),
  truncate: onOperands("write", "-s --size -r --reference"),
  tee: onOperands("write"),
  mkdir: makeFolder,
  mktemp: makeTemporary,
  mv: move,
  cp: copy,
  ln: link,
  chmod: changeMode,
  dd: copyBlocks,
  ...each("rsync install", unlistedWriter(copy)),
  ...each("chown chgrp", unlistedWriter(changeMode)),
  ...each("shred gzip", unlistedWriter(onOperands("write"))),
  patch: unlistedWriter(onOperands("write", "-p -i --input")),
};
