// JSON Schemas for editors. Our schemas transform `unknown`, so zod cannot tell their shape, and each says its own.
import * as z from "zod";

export type JsonSchema = Record<string, unknown> & { type?: string[] };

/**
 * The shape that each schema was given. It is keyed by the schema's definition, which `describe` and `meta` hand on to
 * their copies.
 */
const shapes = new WeakMap<object, () => JsonSchema>();

/**
 * Gives a zod schema its JSON Schema. `shape` is how the value is best written, not all that is accepted, and is called
 * only to make schemas/.
 */
export function shaped<T extends z.ZodType>(schema: T, shape: () => JsonSchema): T {
  shapes.set(schema.def, shape);
  return schema;
}

export function jsonSchemaOf(schema: z.core.$ZodType): JsonSchema {
  return { ...(shapes.get(schema._zod.def)?.() ?? shapeWithin(schema)), ...z.globalRegistry.get(schema) };
}

function shapeWithin(schema: z.core.$ZodType): JsonSchema {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case "optional":
      return jsonSchemaOf(def.innerType);
    case "default":
    case "prefault":
      return { ...jsonSchemaOf(def.innerType), ...withDefault(def.defaultValue) };
    case "pipe":
      return jsonSchemaOf(def.in._zod.def.type === "transform" ? def.out : def.in);
    case "record":
      return { type: ["object", "null"], additionalProperties: jsonSchemaOf(def.valueType) };
    default:
      throw new Error(`A schema of the type "${def.type}" does not say its shape. Wrap it in shaped().`);
  }
}

/**
 * The JSON Schema keywords that give a default. yaml-language-server garbles a default that holds a brace. A snippet
 * overrules it, but not the default of a list.
 */
function withDefault(value: unknown): JsonSchema {
  const body = JSON.stringify(value);
  if (!body.includes("}")) return { default: value };
  return { default: Array.isArray(value) ? undefined : value, defaultSnippets: [{ label: "the default", body }] };
}
