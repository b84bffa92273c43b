import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { backlogSchema, parseBacklog } from "../../src/backlog/parse.ts";
import { parseDocument } from "../../src/base/yaml/document.ts";
import { jsonSchemaOf } from "../../src/base/yaml/json-schema.ts";
import { decode } from "../../src/base/yaml/source.ts";
import { addedBackends } from "../../src/project/backend-config.ts";
import { configSchema, schemaWith } from "../../src/project/config-schema.ts";
import { TEST_DATA } from "../support/environment.ts";
import { PAGES, read } from "./pages.ts";

const $schema = "http://json-schema.org/draft-07/schema#";
const SCHEMAS = {
  ralph: { $schema, title: "ralph-tui settings", ...jsonSchemaOf(configSchema) },
  backlog: { $schema, title: "ralph-tui backlog", ...jsonSchemaOf(backlogSchema), required: ["stories"] },
};

// Editors know these two keywords, which bear on no verdict.
const ajv = new Ajv({
  allowUnionTypes: true,
  strictTypes: true,
  keywords: ["patternErrorMessage", "defaultSnippets"],
  schemas: SCHEMAS,
});

const editorFault = (name, text) => (ajv.validate(name, parse(text)) ? undefined : ajv.errorsText());

function productTakes(name, text) {
  const document = parseDocument(decode("sample.yaml", Buffer.from(text)));
  if (name === "ralph") return schemaWith(addedBackends(document.value)).safeParse(document.value ?? undefined).success;
  try {
    return Boolean(parseBacklog(document));
  } catch {
    return false;
  }
}

const verdictsOn = (name, text) => ({ editor: editorFault(name, text), product: productTakes(name, text) });
const VALID = { editor: undefined, product: true };

test.each(Object.keys(SCHEMAS))("schemas/%s.schema.json is current, or else run `npm run schemas`", async (name) => {
  await expect(`${JSON.stringify(SCHEMAS[name], null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
});

test("every key has a description", () => {
  const undescribed = (schema) => [
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) =>
      inner.description ? undescribed(inner) : key,
    ),
    ...[schema.items, schema.additionalProperties].filter(Boolean).flatMap(undescribed),
  ];
  expect(Object.values(SCHEMAS).flatMap(undescribed)).toEqual([]);
});

test("the templates are valid, also with their examples switched on", () => {
  const [config, backlog] = [read("templates/ralph.yaml"), read("templates/backlog.yaml")];
  const samples = [
    ["ralph", config],
    ["ralph", config.replace(/^# (?= *\w+:)/gm, "")],
    ["ralph", read("templates/demo/project/ralph.yaml.tmpl")],
    ["backlog", backlog],
    ["backlog", backlog + backlog.match(/(?<=^#) {3}.*\n/gm).join("")],
    ["backlog", read("templates/demo/project/agent/backlog.yaml.tmpl")],
  ];
  for (const [name, text] of samples) expect(verdictsOn(name, text), text).toEqual(VALID);
});

test("every YAML sample in the manual is valid", () => {
  const samples = PAGES.flatMap((page) => page.blocks("yaml")).filter((text) => !parse(text).jobs);
  expect(samples.length).toBeGreaterThan(5);
  for (const sample of samples) {
    const text = Array.isArray(parse(sample)) ? `stories:\n${sample}` : sample;
    expect(verdictsOn(parse(text).stories ? "backlog" : "ralph", text), text).toEqual(VALID);
  }
});

const REAL = join(TEST_DATA ?? "", "backlogs");

test.skipIf(!TEST_DATA || !existsSync(REAL))("real backlogs are valid", () => {
  const files = readdirSync(REAL, { recursive: true }).filter((file) => file.endsWith(".yaml"));
  expect(files.length).toBeGreaterThan(10);
  for (const file of files)
    expect(editorFault("backlog", readFileSync(join(REAL, file), "utf8")), file).toBeUndefined();
});

test.each([
  ["ralph", "checks: true\nsetup: [a, b]\ncopy: .env\nlimits:"],
  ["ralph", "limits: { idle: never, ask: 1h30m, run_cost: never, story_cost: 2.5 }"],
  ["backlog", "stories: [{ id: 7, title: 2026, requires: S-1, notes: [a, b], type: chore, mine: 1 }]"],
  ["backlog", "stories:\n  - id: S-1\n    title: T\n    acceptance:\n    testing:\n      - command: npm test"],
])("an editor takes the usual short cuts in %s: %j", (name, text) => {
  expect(verdictsOn(name, text)).toEqual(VALID);
});

test.each([
  ["ralph", "cheks: [npm test]"],
  ["ralph", "limits: { atempts: 2 }"],
  ["ralph", "backend: clade"],
  ["ralph", "concurrency: 0"],
  ["ralph", "limits: { idle: 15 }"],
  ["ralph", "limits: { idle: soon }"],
  ["ralph", "limits: { run_cost: 0 }"],
  ["ralph", "prices: { mine: { input: 2 } }"],
  ["ralph", "api: { key_env: sk-ant-pasted }"],
  ["backlog", "storys: []"],
  ["backlog", "stories: [{ id: S-1 }]"],
  ["backlog", "stories: [{ id: S 1, title: T }]"],
  ["backlog", "stories: [{ id: S-1, title: T, status: reviw }]"],
  ["backlog", "stories: [{ id: S-1, title: T, complexity: hard }]"],
  ["backlog", "stories: [{ id: S-1, title: T, priority: high }]"],
])("an editor marks what the product refuses in %s: %j", (name, text) => {
  expect(verdictsOn(name, text)).toEqual({ editor: expect.any(String), product: false });
});
