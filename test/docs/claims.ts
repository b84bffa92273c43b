// What the manual claims of the product. Each check takes pages, and lists what is untrue or missing.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "yaml";
import manifest from "../../package.json" with { type: "json" };
import { STORY_FIELDS } from "../../src/backlog/parse.ts";
import { jsonSchemaOf } from "../../src/base/yaml/json-schema.ts";
import { configSchema } from "../../src/project/config-schema.ts";
import { ROLES } from "../../src/workflow/role.ts";
import { TOOL_NAMES } from "../../src/workflow/tool.ts";
import { REPOSITORY } from "../support/environment.ts";
import { COMMANDS, commandLinesOf, faultIn, ROOT_FLAGS } from "./command-lines.ts";
import { filesIn, PAGES, read } from "./pages.ts";

const leavesOf = ({ properties }, above = "") =>
  Object.entries(properties).flatMap(([key, inner]) =>
    inner.properties ? leavesOf(inner, `${above}${key}.`) : [[above + key, inner.default]],
  );

const DEFAULTS = new Map(leavesOf(jsonSchemaOf(configSchema)));
const EVENT_SOURCE = read("src/workflow/event.ts") + read("src/workflow/config.ts") + read("src/workflow/tool-call.ts");
const EVENTS = EVENT_SOURCE.match(/(?<=type: ")[\w.]+/g);
const LAYERS = readdirSync(join(REPOSITORY, "src"));
const CODE = ["src", "agents", "templates", "bin", "test"]
  .flatMap(filesIn)
  .filter((path) => !path.startsWith("test/docs/"));
const WORDS = new Set([...CODE, ...CODE.map(read), read("package.json")].join(" ").match(/[\w-]+/g));

/** Names from the reader's own project. */
const EXAMPLES = ["price_list", "src/cart", "RALPH_TUI"];

const exists = (path) => existsSync(join(REPOSITORY, path));
const missing = (names, known) => names.filter((name) => !known.includes(name));
const pageAt = (pages, path) => pages.find((page) => page.path === path);
const column = (page, heading) => page.rows.flatMap((row) => row[heading]?.spans ?? []);
const codeOf = (page) => [...page.spans, ...page.blocks("sh")].join("\n");
const onEach = (check) => (pages) =>
  pages.flatMap((page) => check(page, pages).map((fault) => `${page.path}: ${fault}`));

/** The rows of the tables of keys. `models.haiku`, `.sonnet` in one cell are two keys. */
function configRows(pages) {
  return pageAt(pages, "docs/configuration.md").rows.flatMap((row) => {
    const names = row["Key under `limits`"]?.spans.map((name) => `limits.${name}`) ?? row.Key?.spans;
    if (!names || !row.Default) return [];
    return names.map((name) => ({ key: name.replace(/^(?=\.)/, names[0].split(".")[0]), cell: row.Default }));
  });
}

/** A default that is given in words, such as "detected", is not compared, and one that is a link must be on some page. */
function isDefault({ key, cell }, pages) {
  const fallback = DEFAULTS.get(key);
  const literal = cell.text.replace(/^`([^`]*)`$/, "$1");
  if (literal === "[]")
    return isDeepStrictEqual(
      key.split(".").reduce((value, step) => value[step], configSchema.parse({})),
      [],
    );
  if (fallback === undefined) return literal === cell.text && !/^\d/.test(literal);
  if (cell.text.startsWith("[")) return pages.some(({ spans }) => spans.includes(fallback));
  return parse(literal) === fallback;
}

const tried = new Map();
const faultOnceIn = (line) => (tried.has(line) ? tried : tried.set(line, faultIn(line))).get(line);

export const CHECKS = {
  "every command line parses": onEach((page) => commandLinesOf(page).flatMap((line) => faultOnceIn(line) ?? [])),

  "the table of commands has every command with its flags": (pages) => {
    const { rows } = pageAt(pages, "docs/commands.md");
    return COMMANDS.flatMap(({ name, flags }) => {
      const row = rows.find(({ Command }) => Command?.spans[0]?.split(" ")[0] === name);
      const listed = row?.Flags.text.match(/--[\w-]+/g) ?? [];
      return row ? [...missing(flags, listed), ...missing(listed, flags)].map((flag) => `${name} ${flag}`) : name;
    });
  },

  "the flags of the loop are those that are documented": (pages) => {
    const listed = pages.flatMap((page) => column(page, "Flag")).map((flag) => flag.split(" ")[0]);
    return [...missing(ROOT_FLAGS, listed), ...missing(listed, ROOT_FLAGS)];
  },

  "the config keys are those that are documented": (pages) => {
    const [listed, keys] = [configRows(pages).map(({ key }) => key), [...DEFAULTS.keys()]];
    return [...missing(keys, listed), ...missing(listed, keys)];
  },

  "each config key has its documented default": (pages) =>
    configRows(pages).flatMap((row) =>
      !DEFAULTS.has(row.key) || isDefault(row, pages) ? [] : `${row.key}: ${row.cell.text}`,
    ),

  "a story's keys are those that are documented": (pages) => {
    const [listed, keys] = [["title", ...column(pageAt(pages, "docs/backlog.md"), "Key")], Object.keys(STORY_FIELDS)];
    return [...missing(keys, listed), ...missing(listed, keys)];
  },

  "a dotted name is a config key or an event type": onEach(({ spans }) => {
    const known = [...DEFAULTS.keys(), ...EVENTS];
    const heads = known.filter((name) => name.includes(".")).map((name) => name.split(".")[0]);
    const names = spans.flatMap((span) => /^[a-z]+\.(?!(md|jsonl?|log|ts|js|yaml)\b)\w+(?=$|:)/.exec(span)?.[0] ?? []);
    return missing(
      names.filter((name) => heads.includes(name.split(".")[0])),
      known,
    );
  }),

  "the table of events has real types and fields": (pages) => {
    const rows = pageAt(pages, "docs/headless.md").rows.filter((row) => row.Type);
    return rows.flatMap(({ Type, Fields }) => [
      ...missing(Type.spans, EVENTS),
      ...Fields.spans.filter((field) => !new RegExp(`\\b${field}\\b`).test(EVENT_SOURCE)),
    ]);
  },

  "the roles are those that are documented": (pages) => {
    const listed = pages.flatMap((page) => column(page, "Role"));
    return [...missing(Object.keys(ROLES), listed), ...missing(listed, Object.keys(ROLES))];
  },

  "the tools are those that are documented": (pages) => {
    const listed = ["submit_verdict", ...column(pageAt(pages, "docs/tools.md"), "Tool")];
    return [...missing(TOOL_NAMES, listed), ...missing(listed, TOOL_NAMES)];
  },

  "a name of several words is one that the code has": onEach(({ spans }) =>
    missing(spans, EXAMPLES).filter((span) => /^([a-z]+(_[a-z]+)+|RALPH(_[A-Z]+)+)$/.test(span) && !WORDS.has(span)),
  ),

  "the npm scripts are those that are documented": (pages) => {
    const named = pages.flatMap((page) => codeOf(page).match(/(?<=(^|&& )npm (run |(?=test)))[\w:]+/gm) ?? []);
    const scripts = Object.keys(manifest.scripts);
    return [...missing(scripts, [...named, "prepare"]), ...missing(named, scripts)];
  },

  "source paths exist": onEach((page) => {
    const top = /(?<=^| )(src|test|bin|agents|schemas|templates)\/[\w./-]+(?=$| )/gm;
    const inLayer = new RegExp(`^(${LAYERS.join("|")})/[\\w/-]+\\.tsx?$`);
    const paths = [
      ...(codeOf(page).match(top) ?? []),
      ...page.spans.filter((span) => inLayer.test(span)).map((span) => `src/${span}`),
    ];
    return missing(paths, EXAMPLES).filter((path) => !exists(path));
  }),

  "the architecture names every folder of src/": (pages) =>
    missing(
      LAYERS.map((layer) => `${layer}/`),
      column(pageAt(pages, "docs/architecture.md"), "Folder"),
    ),

  "links and their anchors exist": onEach((page) =>
    page.links.filter((link) => {
      if (/^https?:/.test(link)) return false;
      const [file, anchor] = link.split("#");
      const path = file ? join(dirname(page.path), file) : page.path;
      return anchor ? !pageAt(PAGES, path)?.anchors.includes(anchor) : !exists(path);
    }),
  ),

  "the README's table lists every page": ([readme, ...pages]) =>
    pages.map(({ path }) => path).filter((path) => !readme.rows.some(({ Page }) => Page?.text.endsWith(`(${path})`))),
};
