// Reads everyday YAML with js-yaml, which is several times quicker than `yaml` but gives no tree to point at or splice.
import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE, type ScalarEvent } from "js-yaml";
import { type Mapping, scalarValue, type Value } from "./value.ts";

const MAX_DEPTH = 30;

/**
 * Matches what the two libraries read differently: an empty line after an escaped line break, a document's end, and
 * stray tabs.
 */
const DISPUTED = /\\\n[ \t]*\n|^\.\.\.|^\t|^ +\t[ \t]*$/m;

/**
 * The document's value, just as the full parse would give it. Undefined for a fault, and for anchors, tags and other
 * rare forms.
 */
export function quickValueOf(text: string): Mapping | undefined {
  if (DISPUTED.test(text)) return undefined;
  try {
    return mappingIn(text, parseEvents(text, { maxDepth: MAX_DEPTH }));
  } catch {
    return undefined;
  }
}

function mappingIn(text: string, events: Event[]): Mapping {
  let at = 1;

  /** Steps past the end of a collection, if that comes next. */
  function takeEnd(): boolean {
    const isEnd = events[at]?.type === EVENT_ID.POP;
    if (isEnd) at++;
    return isEnd;
  }

  function next(isKey = false): Value {
    const event = events[at++];
    if (!event || !("tagStart" in event) || event.tagStart >= 0 || event.anchorStart >= 0) return decline();
    if (event.type === EVENT_ID.SCALAR)
      return !isKey && followsComment(text, event) ? decline() : scalarOf(text, event);
    if (event.type === EVENT_ID.MAPPING) return entries();
    const items: Value[] = [];
    while (!takeEnd()) items.push(next());
    return items;
  }

  function entries(): Mapping {
    const mapping: Mapping = {};
    while (!takeEnd()) {
      const key = next(true);
      // `in` also turns away the names that an object inherits, `__proto__` among them.
      if (typeof key !== "string" || key === "<<" || key in mapping) return decline();
      mapping[key] = next();
    }
    return mapping;
  }

  const value = events[at]?.type === EVENT_ID.MAPPING ? (next() as Mapping) : decline();
  return at === events.length - 1 ? value : decline();
}

function scalarOf(text: string, event: ScalarEvent): string | null {
  const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
  return scalarValue(
    getScalarValue(text, event),
    event.style === SCALAR_STYLE.PLAIN ? "plain" : isBlock ? "block" : "quoted",
  );
}

/** Whether a plain value starts below a comment line. `yaml` lets such a value run on into the lines that follow. */
function followsComment(text: string, { style, valueStart }: ScalarEvent): boolean {
  let at = valueStart - 1;
  while (text[at] === " " || text[at] === "\t") at--;
  if (style !== SCALAR_STYLE.PLAIN || text[at] !== "\n") return false;
  while (/\s/.test(text.charAt(at))) at--;
  return text.slice(text.lastIndexOf("\n", at) + 1, at + 1).includes("#");
}

function decline(): never {
  throw new Error("Left to the full parse");
}
