// What YAML is read as. Scalars stay text, so the id 007 or 1.10 is never bent into a number.

export type Value = string | null | Value[] | Mapping;
export type Mapping = { [key: string]: Value };

export function scalarValue(text: string, style: "plain" | "quoted" | "block"): string | null {
  if (style === "plain" && /^(|~|null|Null|NULL)$/.test(text)) return null;
  return style === "block" ? text.trimEnd() : text;
}
