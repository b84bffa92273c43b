export const REDACTED = "[redacted]";

/** The least length of a value to hide. Shorter ones are placeholders, and hiding them would garble ordinary text. */
const SHORTEST_SECRET = 8;

/**
 * Credentials that are recognisable by their form, whoever they belong to. None uses `{n,}`, which overflows the stack
 * on a huge word.
 */
const KNOWN_FORMS = [
  /\bsk-(?:ant|or|proj)-[\w-]{16}[\w-]*/g,
  /\b(?:gh[pousr]_[A-Za-z0-9]{30}[A-Za-z0-9]*|github_pat_\w{30}\w*|npm_[A-Za-z0-9]{36}|xox[abprs]-[\w-]{20}[\w-]*|AKIA[A-Z0-9]{16})/g,
  /\b(?:[sr]k_live_\w{20}\w*|glpat-[\w-]{20}[\w-]*|AIza[\w-]{35}|SG\.[\w-]{20}[\w-]*\.[\w-]{40}[\w-]*)/g,
  /\b(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{60}[A-Za-z0-9+/=]*/g,
  // In JSON, as in a service account's file, the key's lines end in a backslash and an n.
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
];

/** Credentials within URLs. They are slow to look for, so only a text that has a URL is searched. */
const IN_ADDRESSES = [
  // The password in an address, unless it is a variable or a placeholder.
  /(?<=:\/\/[^\s:/@]{1,64}:)[^\s/@$<{]{8,256}(?=@)/g,
  /https:\/\/(?:\w+\.)?discord(?:app)?\.com\/api\/webhooks\/[\w/-]+/g,
];

/** Returns a copy of plain data with the secrets in all its strings hidden. */
export type Redact = <T>(value: T) => T;

/** Makes a function that hides `secrets`, and anything with the form of a known credential. */
export function redactor(secrets: (string | undefined)[]): Redact {
  const ours = secrets.map((secret = "") => secret.trim()).filter(({ length }) => length >= SHORTEST_SECRET);
  // The longest go first, or hiding a secret that lies within another would leave the rest of that.
  const usual = [...ours.sort((a, b) => b.length - a.length), ...KNOWN_FORMS];
  const hide = (text: string) => {
    if (text.length < SHORTEST_SECRET) return text;
    const sought = text.includes("://") ? [...usual, ...IN_ADDRESSES] : usual;
    return sought.reduce<string>((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  };
  return (value) => mapStrings(value, hide);
}

/** A copy of plain data with `change` applied to every string in it. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (value === null || typeof value !== "object") return value;
  const copy = { ...value };
  for (const key in copy) copy[key] = mapStrings(copy[key], change);
  return copy;
}
