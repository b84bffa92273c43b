// Parses YAML within limits.
import {
  type Alias,
  Composer,
  type CST,
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  Parser,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { UserError } from "../errors.ts";
import { oneLine } from "../text.ts";
import { quickValueOf } from "./quick.ts";
import { positionIn, type Source } from "./source.ts";
import { type Mapping, scalarValue, type Value } from "./value.ts";

const MAX_DEPTH = 100;
/**
 * The most tokens that a document may have. Memory goes by tokens, not bytes, and 20 MB of real stories are about two
 * million.
 */
const MAX_TOKENS = 4_000_000;
const MAX_ALIAS_EXPANSION = 20_000_000;
/** What a node weighs towards that limit, besides its characters. */
const NODE_WEIGHT = 10;
/** The most tokens that lie between one of YAML's signs and the next. */
const TOKENS_PER_SIGN = 8;

export type { Mapping, Value };
export type Entry = YAMLMap.Parsed["items"][number];
export type Path = readonly PropertyKey[];

export interface Document {
  source: Source;
  /** The syntax tree. It is costly the first time, so use it only to place a fault or to edit. */
  readonly root: ParsedNode | null;
  value: Value;
  /** The node that each alias stands for, and its value. */
  aliases: Map<Alias, { node: ParsedNode; value: Value }>;
}

const QUOTE = 'If the text holds ": " or starts with a symbol, put it in quotes; otherwise check the indentation.';
const REMEDIES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Double the backslash, or use single quotes.",
  MISSING_CHAR: "Look here and just above for an open quote or bracket, or a line that is out of step.",
  BAD_INDENT: "Line it up with its neighbours, and close any open bracket.",
};

/** What comes along with text from a chat, a web page or a merge. The parser's words for these name no cause. */
const PASTED = [
  { sign: /^```/m, cause: "it has a Markdown fence. Remove the lines of backticks." },
  { sign: /^(<{7}|={7}|>{7})/m, cause: "it has git's conflict markers. Resolve the conflict." },
  { sign: /(^ *|[:-])[\u00a0\u3000]/m, cause: "it has a no-break or wide space. Type a plain space instead." },
];

/** Parses YAML, by the quick reader where that can. Throws a `UserError` that names the place of a fault. */
export function parseDocument(source: Source): Document {
  requireFewTokens(source);
  const value = quickValueOf(source.text);
  return value ? documentOf(source, value) : parseFully(source);
}

/** Makes a document of a source without aliases whose value is known. Its syntax tree is parsed only on demand. */
export function documentOf(source: Source, value: Value): Document {
  let full: Document | undefined;
  return {
    source,
    value,
    aliases: new Map(),
    get root() {
      full ??= parseFully(source);
      return full.root;
    },
  };
}

/** Parses YAML with its syntax tree. All quicker parses must agree with this one, and only it says what is wrong. */
export function parseFully(source: Source): Document {
  const composer = new Composer({ schema: "failsafe", uniqueKeys: false, resolveKnownTags: false });
  const [first, ...others] = composer.compose(tokensOf(source), true, source.text.length);
  // Only the first syntax error is shown: those after it are nearly always its echoes.
  const error = [first, ...others].flatMap((document) => document?.errors ?? []).sort((a, b) => a.pos[0] - b.pos[0])[0];
  if (error) throw faultAt(source, error.pos[0], syntaxMessage(source, error));
  const second = others.find(({ contents }) => contents && !isEmpty(contents));
  if (second) throw faultAt(source, second.range[0], 'A second YAML document starts here. Remove the "---" line.');

  const root = first?.contents ?? null;
  return { source, root, ...evaluate(source, root) };
}

function syntaxMessage({ text }: Source, { message, code, pos: [start, end] }: YAMLError): string {
  const near = text.slice(text.lastIndexOf("\n", start - 1) + 1, end + 80);
  const pasted = PASTED.find(({ sign }) => sign.test(near));
  return `This is not valid YAML: ${pasted?.cause ?? `${oneLine(message, 120)}. ${REMEDIES[code] ?? QUOTE}`}`;
}

/**
 * Throws if the text has too many tokens to parse. Counting is several times quicker than parsing, and takes no memory.
 */
export function requireFewTokens({ name, text }: Source): void {
  if (text.length * 2 < MAX_TOKENS || mostTokensIn(text) < MAX_TOKENS) return;
  let tokens = 0;
  for (const _ of new Lexer().lex(text))
    if (++tokens > MAX_TOKENS) throw new UserError(`${name} is over the limit of four million YAML tokens. Split it.`);
}

/** An upper bound on a text's tokens, which is quicker than counting them. */
export function mostTokensIn(text: string): number {
  const sign = /[\n:,[\]{}#&*!?"'|>%-]/g;
  let signs = 1;
  while (sign.test(text)) signs++;
  return signs * TOKENS_PER_SIGN;
}

function* tokensOf(source: Source): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(source.text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH)
      throw faultAt(source, parser.offset, `This is nested over ${MAX_DEPTH} levels deep. Flatten it.`);
  }
  yield* parser.end();
}

/**
 * Turns the syntax tree into plain values, following aliases and merges. The library's own conversion searches the
 * whole document for each alias, and knows no positions.
 */
function evaluate(source: Source, root: ParsedNode | null): Pick<Document, "value" | "aliases"> {
  const anchors = new Map<string, { node: ParsedNode; value: Value; weight: number }>();
  const aliases: Document["aliases"] = new Map();
  let weight = 0;
  let expansion = 0;

  function follow(alias: Alias.Parsed): Value {
    const target = anchors.get(alias.source);
    const fail = (message: string) => faultAt(source, alias.range[0], message);
    if (!target) throw fail(`*${oneLine(alias.source, 40)} names no anchor above it. If it is text, put it in quotes.`);
    weight += target.weight;
    expansion += target.weight;
    if (expansion > MAX_ALIAS_EXPANSION) throw fail("Aliases expand to over 20 MB here. Use fewer of them.");
    aliases.set(alias, target);
    return target.value;
  }

  function mappingOf(map: YAMLMap.Parsed): Mapping {
    const own = new Map<string, Value>();
    const merged: Mapping[] = [];
    for (const entry of map.items) {
      const [key, value] = [evaluated(entry.key), evaluated(entry.value)];
      const name = typeof key === "string" ? key : JSON.stringify(key);
      const fail = (message: string) => faultAt(source, entry.key.range[0], message);
      if (isMerge(entry)) {
        const parents = Array.isArray(value) ? value : [value];
        if (!parents.every(isMapping)) throw fail("<< takes a mapping, such as *defaults. Point it at one.");
        merged.push(...parents);
      } else if (own.has(name)) {
        throw fail(`The key "${oneLine(name, 40)}" is given twice. Keep one, or start a new entry with "- ".`);
      } else own.set(name, value);
    }
    for (const parent of merged) {
      const taken = new Set([...own.keys()].map(folded));
      for (const [name, value] of Object.entries(parent)) if (!taken.has(folded(name))) own.set(name, value);
    }
    return Object.fromEntries(own);
  }

  function evaluated(node: ParsedNode | null): Value {
    if (!node) return null;
    if (isAlias(node)) return follow(node);
    const before = weight;
    const value = isMap(node) ? mappingOf(node) : isSeq(node) ? node.items.map(evaluated) : scalarOf(node);
    weight += NODE_WEIGHT + (typeof value === "string" ? value.length : 0);
    if (node.anchor) anchors.set(node.anchor, { node, value, weight: weight - before });
    return value;
  }

  return { value: evaluated(root), aliases };
}

function scalarOf(node: ParsedNode): string | null {
  if (!isScalar(node)) return null;
  const style = node.type === "PLAIN" ? "plain" : node.type?.startsWith("BLOCK") ? "block" : "quoted";
  return scalarValue(String(node.value ?? ""), style);
}

export function isEmpty(node: ParsedNode): boolean {
  return isScalar(node) && node.range[0] === node.range[1];
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether an entry has the merge key, `<<`. */
export function isMerge({ key }: Entry): boolean {
  return isScalar(key) && key.type === "PLAIN" && key.value === "<<";
}

/** What is left of a key or a keyword without its letter case and separators: `In-Progress` is `in_progress`. */
export function folded(word: string): string {
  if (/^[a-z]*$/.test(word)) return word;
  return word
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** A map's own entry for a key, however that is spelt. */
export function entryOf(map: YAMLMap.Parsed, key: string): Entry | undefined {
  const names = map.items.map((entry) => (isScalar(entry.key) ? String(entry.key.value) : ""));
  return map.items[names.includes(key) ? names.indexOf(key) : names.map(folded).indexOf(folded(key))];
}

/** The node that an alias stands for, or any other node itself. */
export function resolved(document: Document, node: ParsedNode | null | undefined): ParsedNode | undefined {
  return isAlias(node) ? document.aliases.get(node)?.node : (node ?? undefined);
}

/** Where the value or the key at `path` starts, or else the nearest thing that encloses it. */
export function offsetOf(document: Document, path: Path, part: "key" | "value" = "value"): number {
  let node = document.root ?? undefined;
  let offset = node?.range[0] ?? 0;
  for (const [depth, step] of path.entries()) {
    const parent = resolved(document, node);
    const entry = isMap(parent) && typeof step === "string" ? entryOf(parent, step) : undefined;
    if (entry && part === "key" && depth === path.length - 1) return entry.key.range[0];
    // One value where a list is expected is that list's first item.
    if (typeof step === "number") node = isSeq(parent) ? parent.items[step] : node;
    else node = entry?.value ?? undefined;
    offset = node?.range[0] ?? offset;
  }
  return offset;
}

function faultAt(source: Source, offset: number, message: string): UserError {
  return new UserError(`${positionIn(source, offset)} ${message}`);
}
