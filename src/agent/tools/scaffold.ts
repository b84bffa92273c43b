// Makes new files from a template: a folder whose paths and texts hold {{placeholders}}.
import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { isInside } from "../../base/files.ts";
import { kindOf, readableNamesIn, realPath } from "../../permissions/paths.ts";
import type { RunRequest } from "../backend.ts";
import { readText } from "./disk.ts";
import { Draft } from "./draft.ts";
import { argument, type CallContext, composite, pathInput, ToolError } from "./tool.ts";

const PROJECT_TEMPLATES = "agent/templates";
/** A suffix that is dropped from the names of a template's files. It keeps linters and test runners away from them. */
const SUFFIX = /\.tpl$/;
const PLACEHOLDER = /(\\?)\{\{([a-z]\w*)(?:\.(kebab|snake|constant|camel|pascal))?\}\}/gi;

const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const CASES: Record<string, (words: string[]) => string> = {
  kebab: (words) => words.join("-"),
  snake: (words) => words.join("_"),
  constant: (words) => words.join("_").toUpperCase(),
  camel: ([first = "", ...rest]) => first + rest.map(capitalised).join(""),
  pascal: (words) => words.map(capitalised).join(""),
};

type Variables = Record<string, string>;

interface Template {
  name: string;
  /** Whether it is the project's template. Those lie in the worktree, so the policy must allow reading them. */
  isOwn: boolean;
  files: { name: string; source: string }[];
}

export const scaffold = composite({
  description: `Creates files from a template, and never overwrites one. Without \`template\` it lists the project's \
templates and the built-in ones, each with its files and variables.`,
  input: z.object({
    template: argument.optional(),
    path: pathInput.optional().describe("The folder for the new files, by default the worktree"),
    variables: z.record(z.string(), argument).optional().describe('Such as {"name": "shopping cart"}'),
  }),
  plan({ template: wanted, path = ".", variables = {} }, context) {
    const templates = templatesFor(context.request);
    if (!wanted) return { acts: readsOf(templates), run: () => catalogue(templates) };
    const template = templates.find(({ name }) => name === wanted);
    if (!template)
      throw new ToolError(`There is no template ${wanted}. There are ${templates.map(({ name }) => name).join(", ")}.`);

    const files = template.files.map(({ name, source }) => ({ source, target: targetOf(name, path, variables) }));
    const writes = files.map(({ target }) => ({ tool: "write_file", input: { path: target } }));
    return { acts: [...readsOf([template]), ...writes], run: () => create(files, variables, context) };
  },
});

function templatesFor({ worktree, templates }: RunRequest): Template[] {
  const inFolder = (root: string, isOwn: boolean) =>
    readableNamesIn(root).flatMap((name) => {
      const files = readableNamesIn(join(root, name), { recursive: true })
        .map((file) => ({ name: file.replace(SUFFIX, ""), source: join(root, name, file) }))
        .filter(({ source }) => kindOf(source) === "file");
      return files.length > 0 ? { name, isOwn, files } : [];
    });
  const own = inFolder(join(worktree, PROJECT_TEMPLATES), true);
  return [...own, ...inFolder(templates, false).filter(({ name }) => !own.some((each) => each.name === name))];
}

function readsOf(templates: Template[]) {
  const files = templates.flatMap(({ isOwn, files }) => (isOwn ? files : []));
  return files.map(({ source }) => ({ tool: "read_file", input: { path: source } }));
}

async function catalogue(templates: Template[]): Promise<string> {
  const rows = templates.map(async ({ name, isOwn, files }) => {
    const names = files.map((file) => file.name);
    const texts = await Promise.all(files.map(({ source }) => readText(realPath(source)).catch(() => "")));
    const variables = variablesIn([...names, ...texts].join("\n")).join(", ") || "none";
    return `${name}${isOwn ? " (the project's)" : ""}: ${names.join(", ")}. Variables: ${variables}`;
  });
  return (await Promise.all(rows)).join("\n");
}

function targetOf(name: string, folder: string, variables: Variables): string {
  const inside = filled(name, variables);
  if (!isInside("/folder", join("/folder", inside)))
    throw new ToolError(`${inside} leads out of the folder. Choose the place with \`path\`, not with a variable.`);
  return join(folder, inside);
}

async function create(files: { source: string; target: string }[], variables: Variables, context: CallContext) {
  const draft = new Draft(context);
  for (const { source, target } of files) {
    if (await draft.has(target)) throw new ToolError(`${target} already exists, so no file was created.`);
    const mode = statSync(source).mode & 0o100 ? 0o755 : undefined;
    await draft.put(target, filled(await readText(realPath(source)), variables), { mode });
  }
  draft.save();
  return `Created ${files.map(({ target }) => target).join(", ")}. Read and complete what was created.`;
}

function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(PLACEHOLDER)].flatMap(([, escaped, name = ""]) => (escaped ? [] : name)))];
}

function filled(text: string, variables: Variables): string {
  const missing = variablesIn(text).filter((name) => !Object.hasOwn(variables, name));
  if (missing.length > 0) throw new ToolError(`This template needs \`variables\` to give ${missing.join(", ")}.`);
  return text.replace(PLACEHOLDER, (whole: string, escaped: string, name: string, style?: string) => {
    if (escaped) return whole.slice(1);
    const value = variables[name] ?? "";
    const styled = CASES[style?.toLowerCase() ?? ""]?.(wordsOf(value)) ?? value;
    if (!styled) throw new ToolError(`The variable ${name} needs a letter or a digit, to make a name from.`);
    return styled;
  });
}

function wordsOf(value: string): string[] {
  const spaced = value.replace(/(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ");
  return spaced.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}
