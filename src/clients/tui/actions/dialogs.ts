// Opening a confirmation or a text field, and typing into it. Whatever goes wrong, the text is not lost.

import { UserError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { withLine } from "../history.ts";
import type { Field } from "../state.ts";
import { type Draft, draftOf, edited, inserted } from "../terminal/editing.ts";

/** The most that a field sends. More would not fit an agent's context, and far more would break the connection. */
const LONGEST_TEXT = 200_000;

/** The keys that do something other than edit the text. */
const ACTIONS: Record<string, (app: App, field: Field) => unknown> = {
  enter: submit,
  esc: cancel,
  "ctrl+c": cancel,
  "ctrl+e": editOutside,
  tab: complete,
};

/** Opens a field with the draft that was left in it, or else with `text`. */
export function openField(app: App, field: Omit<Field, "draft">, text = ""): void {
  const left = app.get().drafts[field.name];
  app.set({ field: { ...field, draft: left && textOf(left) ? left : draftOf(text) } });
}

/** Submits `text` if the prompt line gave one, and otherwise opens the field to ask for it. */
export function askFor(app: App, text: string | undefined, field: Omit<Field, "draft">): unknown {
  return text ? field.submit(text) : openField(app, field);
}

/** Gives a key to the open field. */
export function typeInto(app: App, field: Field, key: string): unknown {
  const action = ACTIONS[key];
  if (action) return action(app, field);
  const isOneLine = !textOf(field.draft).includes("\n");
  if (field.history && (key === "up" || key === "down") && (isOneLine || field.recalled))
    return recall(app, field, key === "up" ? 1 : -1);
  return write(app, field, edited(field.draft, key));
}

export function pasteInto(app: App, field: Field, text: string): void {
  write(app, field, inserted(field.draft, text));
}

function textOf({ before, after }: Draft): string {
  return before + after;
}

function write(app: App, field: Field, draft: Draft): void {
  app.set({ field: { ...field, draft, completions: field.complete?.(draft.before), recalled: undefined } });
  field.change?.(textOf(draft));
}

/** Keeps the draft for the field's next opening. A search starts afresh, and the prompt line has its history. */
function keepDraft(app: App, { name, change, history }: Field, draft: Draft): void {
  if (!change && !history) setDraft(app, name, draft);
}

function setDraft(app: App, name: string, draft: Draft): void {
  app.set({ drafts: { ...app.get().drafts, [name]: draft } });
}

function addToHistory(app: App, { history, draft }: Field): void {
  const text = textOf(draft).trim();
  if (history && text) app.set({ history: withLine(history, text) });
}

function cancel(app: App, field: Field): void {
  keepDraft(app, field, field.draft);
  addToHistory(app, field);
  app.set({ field: undefined });
  field.change?.("");
}

async function submit(app: App, field: Field): Promise<void> {
  const text = textOf(field.draft).trim();
  if (text.length > LONGEST_TEXT)
    throw new UserError("That is too long to send. Put it in a file and name the file; ctrl+u clears the field.");
  if (field.needsText && text === "") throw new UserError("Type something first; esc cancels.");
  keepDraft(app, field, draftOf(""));
  addToHistory(app, field);
  // The selection stays where it is until the text has been acted on, since it may be about the selected story.
  const { following } = app.get();
  app.set({ field: undefined, following: false });
  const { selected } = app.get();
  try {
    const submitted = field.submit(text);
    if (following && app.get().selected === selected && !field.change) app.set({ following });
    await submitted;
  } catch (error) {
    keepDraft(app, field, field.draft);
    if (!app.get().field && !app.get().menu && !field.history) app.set({ field });
    throw error;
  }
}

async function editOutside(app: App, field: Field): Promise<void> {
  const text = await app.suspend(() => app.host.edit(textOf(field.draft)));
  write(app, field, inserted(draftOf(""), text.trimEnd()));
}

/** Extends the word before the cursor as far as all its completions agree. */
function complete(app: App, field: Field): void {
  const { before, after } = field.draft;
  const [first, ...others] = field.complete?.(before) ?? [];
  if (first === undefined) return;
  let shared = first;
  while (others.some((other) => !other.startsWith(shared))) shared = shared.slice(0, -1);
  const isWhole = others.length === 0 && !first.endsWith("/");
  const start = before.search(/\S*$/);
  if (shared.length >= before.length - start)
    write(app, field, { before: before.slice(0, start) + shared + (isWhole ? " " : ""), after });
}

/** Goes `by` steps back in the history. Step 0 is what the operator was typing. */
function recall(app: App, field: Field, by: number): void {
  const { history = [], recalled: { steps, own } = { steps: 0, own: field.draft } } = field;
  const next = Math.max(0, Math.min(history.length, steps + by));
  const draft = next === 0 ? own : draftOf(history.at(-next) ?? "");
  app.set({
    field: { ...field, draft, completions: undefined, recalled: next > 0 ? { steps: next, own } : undefined },
  });
}

/** Opens a menu that calls `run` on `y`. Enter alone declines. */
export function confirm(app: App, title: string, text: string, label: string, run: () => unknown): void {
  const choices = [
    { key: "y", label, run },
    { key: "n", label: "Cancel", run: () => {} },
  ];
  app.set({ menu: { title, text, choices, chosen: 1 } });
}

/** Asks each question in a field of its own, and then calls `done`. One that was passed over has the answer "". */
export function askEach(app: App, id: string, questions: string[], done: (answers: string[]) => unknown): unknown {
  const names = questions.map((question) => `question of ${id}: ${question}`);

  async function askNext(answers: string[]): Promise<void> {
    const at = answers.length;
    const name = names[at];
    if (name === undefined) {
      await done(answers);
      for (const each of names) setDraft(app, each, draftOf(""));
      return;
    }
    openField(app, {
      name,
      title: `Question ${at + 1} of ${questions.length} on ${id}; enter alone leaves it open`,
      about: questions[at],
      verb: "go on",
      submit(answer) {
        // Whoever leaves before the last finds their earlier answers again.
        setDraft(app, name, draftOf(answer));
        return askNext([...answers, answer]);
      },
    });
  }
  return askNext([]);
}
