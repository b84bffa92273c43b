// Schemas that read values as people write them. An issue's message is the remedy; `check` adds the place.
import * as z from "zod";
import { UserError } from "../errors.ts";
import { suggest } from "../suggest.ts";
import { oneLine } from "../text.ts";
import { type Document, folded, isMapping, offsetOf, type Path } from "./document.ts";
import { type JsonSchema, jsonSchemaOf, shaped } from "./json-schema.ts";
import { positionIn } from "./source.ts";

const MAX_FAULTS = 20;

/** The JSON Schema of a text. It allows numbers, because to an editor `id: 7` is one. */
const TEXT = { type: ["string", "number"] };

/** Reports a fault in a value, or with `key` in one of its keys. */
export function refuse(context: z.core.$RefinementCtx, value: unknown, remedy: string, key?: string): never {
  const where = key === undefined ? { params: { value } } : { path: [key], params: { key } };
  context.issues.push({ code: "custom", message: remedy, input: value, ...where });
  return z.NEVER;
}

/** The schema of a single value. `parse` gives undefined for text that it refuses, and `remedy` is then the message. */
export function scalar<T>(
  remedy: string | ((text: string) => string),
  parse: (text: string) => T | undefined,
  shape: JsonSchema = TEXT,
) {
  const schema = z.unknown().transform((value, context): T => {
    const text = typeof value === "string" ? value.trim() : undefined;
    const parsed = text === undefined ? undefined : parse(text);
    return parsed ?? refuse(context, value, typeof remedy === "string" ? remedy : remedy(text ?? ""));
  });
  return shaped(schema, () => shape);
}

/** The schema of one of `choices`, in any letter case and with any separators. */
export function keyword<const T extends string>(choices: readonly T[]) {
  const byFolded = new Map(choices.map((choice) => [folded(choice), choice]));
  return scalar(
    (text) => suggest(text, choices),
    (text) => byFolded.get(folded(text)),
    { type: ["string"], enum: choices },
  );
}

export function number(remedy: string, accepts: (value: number) => boolean = () => true, shape: JsonSchema = {}) {
  const parse = (text: string) => {
    const value = /^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text.replaceAll("_", "")) : NaN;
    return Number.isFinite(value) && accepts(value) ? value : undefined;
  };
  return scalar(remedy, parse, { type: ["number"], ...shape });
}

export const flag = scalar(
  "Write true or false.",
  (text) => {
    if (/^(true|yes|y|on|1)$/i.test(text)) return true;
    return /^(false|no|n|off|0)$/i.test(text) ? false : undefined;
  },
  { type: ["boolean"] },
);

/** Any value as text. An unquoted `command: npm test` is a mapping to YAML, and a line of text to its writer. */
export function proseOf(value: unknown): string {
  if (typeof value === "string") return value.trim() === "" ? "" : value;
  if (isMapping(value))
    return Object.entries(value)
      .map(([key, inner]) => `${key}:${Array.isArray(inner) ? "\n" : " "}${proseOf(inner)}`.trimEnd())
      .join("\n");
  const items = Array.isArray(value) ? value.map(proseOf).filter(Boolean) : [];
  return items.map((item) => (items.length > 1 ? `- ${item}` : item)).join("\n");
}

export const prose = shaped(z.unknown().transform(proseOf), () => ({
  type: ["string", "number", "boolean", "array", "object", "null"],
}));

/**
 * The schema of a list, or of one value in place of it. Empty entries are dropped only after the others are checked, so
 * that a fault keeps its index.
 */
export function listOf<T>(item: z.ZodType<T>) {
  const schema = z
    .preprocess((value) => (Array.isArray(value) ? value : [value]).map(absentIfBlank), z.array(item.optional()))
    .transform((items) => items.filter((each) => each !== undefined));
  return shaped(schema, () => {
    const items = jsonSchemaOf(item);
    // A lone text is offered in place of the list. A lone mapping would muddle an editor's completions.
    const lone = items.properties ? {} : items;
    return { ...lone, type: [...new Set(["array", ...(lone.type ?? []), "null"])], items };
  });
}

function absentIfBlank(value: unknown): unknown {
  return value === null || (typeof value === "string" && value.trim() === "") ? undefined : value;
}

/** Wraps a schema so that "" means what leaving the key out means. */
export function orBlank<T extends z.ZodType>(schema: T) {
  return z.preprocess(absentIfBlank, schema);
}

/**
 * The schema of a mapping whose keys may be spelt in any case, with any separators. A key without a value is absent.
 */
export function fields<Shape extends z.ZodRawShape>(shape: Shape, unknownKeys: "refuse" | "ignore") {
  const keys = Object.keys(shape);
  const bySpelling = new Map(keys.flatMap((key) => [key, folded(key)].map((spelling) => [spelling, key] as const)));
  // Most keys of most stories are absent, so what that means is worked out once.
  const schemas = Object.entries(shape).map(([key, schema]) => ({
    key,
    schema,
    ifAbsent: z.safeParse(schema, undefined),
  }));
  const blank = Object.fromEntries(schemas.map(({ key, ifAbsent }) => [key, ifAbsent.data]));

  const mapping = z.unknown().transform((value = {}, context) => {
    if (!isMapping(value)) return refuse(context, value, `Write keys with values here, such as "${keys[0]}: …".`);
    const spellings = new Map<string, string>();
    for (const spelling of Object.keys(value)) {
      const key = bySpelling.get(spelling) ?? bySpelling.get(folded(spelling));
      if (key === undefined) {
        if (unknownKeys === "refuse") refuse(context, value, `It is unknown. ${suggest(spelling, keys)}`, spelling);
      } else if (spellings.has(key)) {
        refuse(context, value, `It repeats "${spellings.get(key)}". Keep one of them.`, spelling);
      } else spellings.set(key, spelling);
    }
    // Parsed here and not through a pipe, so that a bad key does not hide the faults in its neighbours.
    const parsed = { ...blank };
    for (const { key, schema, ifAbsent } of schemas) {
      const spelling = spellings.get(key);
      const given = spelling === undefined ? null : value[spelling];
      const result = given === null ? ifAbsent : z.safeParse(schema, given);
      if (result.success) {
        if (given !== null) parsed[key] = result.data;
        continue;
      }
      for (const issue of result.error.issues)
        context.issues.push({ ...issue, path: [key, ...issue.path], code: "custom", input: value });
    }
    return parsed as z.output<z.ZodObject<Shape>>;
  });
  return shaped(mapping, () => {
    const required = schemas.filter(({ ifAbsent }) => !ifAbsent.success).map(({ key }) => key);
    return {
      ...(required.length > 0 ? { type: ["object"], required } : { type: ["object", "null"] }),
      properties: Object.fromEntries(schemas.map(({ key, schema }) => [key, jsonSchemaOf(schema)])),
      additionalProperties: unknownKeys === "ignore",
    };
  });
}

/**
 * Wraps a schema so that it reads each mapping once. A document that is read again keeps the objects of what did not
 * change.
 */
export function remembering<T>(schema: z.ZodType<T>) {
  const known = new WeakMap<object, T>();
  const remembered = z.unknown().transform((value, context): T => {
    const earlier = isMapping(value) ? known.get(value) : undefined;
    if (earlier !== undefined) return earlier;
    const result = schema.safeParse(value);
    if (result.success && isMapping(value)) known.set(value, result.data);
    for (const issue of result.error?.issues ?? []) context.issues.push({ ...issue, code: "custom", input: value });
    return result.data ?? z.NEVER;
  });
  return shaped(remembered, () => jsonSchemaOf(schema));
}

export interface Fault {
  path: Path;
  part?: "key" | "value";
  message: string;
}

/** Names the thing that a path lies in, and the rest of the path: ["S-007", "status"]. */
export type Namer = (path: Path) => [subject: string, field: Path];

/** The document's value as `schema` reads it. Throws all its faults at once. */
export function check<T>(document: Document, schema: z.ZodType<T>, namer: Namer): T {
  const result = schema.safeParse(document.value ?? undefined);
  if (result.success) return result.data;
  throw errorWith(
    document,
    result.error.issues.map((issue) => {
      const { key, value }: { key?: string; value?: unknown } = (issue.code === "custom" && issue.params) || {};
      const [subject, path] = namer(issue.path);
      const field = oneLine(path.filter((step) => typeof step === "string").join("."), 80);
      const finding = key === undefined ? findingOf(field, value) : `has the key "${field}"`;
      return {
        path: issue.path,
        part: key === undefined ? "value" : "key",
        message: `${subject} ${finding}. ${issue.message}`,
      };
    }),
  );
}

function findingOf(field: string, value: unknown): string {
  if (value === undefined) return `has no ${field}`;
  if (typeof value === "string") return `${field ? `has ${field}` : "is"} "${oneLine(value, 60)}"`;
  const kind = Array.isArray(value) ? "a list" : "a mapping";
  return field ? `has ${kind} as ${field}` : `is ${kind}`;
}

/** An error that lists the faults, each with its position in the file. */
export function errorWith(document: Document, faults: Fault[]): UserError {
  return new UserError(faultLines(document, faults).join("\n"));
}

/** One line for each of the first faults, led by its position. */
export function faultLines(document: Document, faults: Fault[]): string[] {
  const lines = faults
    .slice(0, MAX_FAULTS)
    .map(({ path, part, message }) => ({ message, offset: offsetOf(document, path, part) }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ offset, message }) => `${positionIn(document.source, offset)} ${message}`);
  return faults.length > MAX_FAULTS ? [...lines, `… and ${faults.length - MAX_FAULTS} more.`] : lines;
}
