import { UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { commandNamed, guessAt, slashCommands } from "../../../project/slash-commands.ts";
import type { App } from "../app.ts";
import { pathsStartingWith } from "../attachments.ts";
import { type Binding, commandName, disabledReasonOf, ownCommands, requestCommands, type Usage } from "../binding.ts";
import { idsStartingWith } from "../board.ts";
import { saveLine } from "../history.ts";
import { noAnswer, whichOne } from "../objections.ts";
import { agentAtWork } from "../state.ts";
import { ask, steer, steerStory } from "./agents.ts";
import { openField } from "./dialogs.ts";
import { openOutput, openPage } from "./pages.ts";

const MOST_COMPLETIONS = 200;
/** After these the first word is always part of the text, even if it is a story's id. */
const TAKE_FREE_TEXT = ["ask", "steer", "add", "deny", "search", "plan"];
const VIM_QUITS = /^(w?qa?|x)!?$/;

/** Opens the prompt line. */
export function openPrompt(app: App, bindings: Binding[]): void {
  const agent = agentAtWork(app.get());
  const anew = noAnswer(app.get()) ? "Ask" : `Ask anew (/continue follows up ${app.get().selected})`;
  // A small screen cannot list them all, so those that no key leads to come first.
  const commands = [
    ...ownCommands(bindings.filter(({ keys }) => keys.length === 0)),
    ...requestCommands(app.host.project.root, bindings),
    ...ownCommands(bindings.filter(({ keys }) => keys.length > 0)),
  ];
  const names = [...new Set(commands.map(([usage]) => firstWord(usage)[0]))];
  openField(app, {
    name: "prompt",
    title: `${agent ? `Steer ${agent.story}` : app.get().atWork.length > 1 ? "/ask" : anew} · /command · @file · !shell`,
    verb: agent ? "send" : "ask",
    history: app.get().history,
    complete: (before) => completions(app, names, before),
    explain: (text) => explanation(commands, text),
    async submit(text) {
      if (text === "") return;
      saveLine(app.paths, text, app.host.redact);
      if (text === "!") throw new UserError("Put a shell command after the !, as in !git status.");
      if (text.startsWith("/")) await runCommand(app, bindings, text.slice(1));
      else if (text.startsWith("!")) await openOutput(app, text.slice(1).trim());
      else await sendWords(app, agent?.story, text, names);
    },
  });
}

/** Steers `story`, whose agent was at work when the line was opened, or asks an agent. In doubt it spends nothing. */
function sendWords(app: App, story: string | undefined, text: string, names: string[]): unknown {
  const meant = VIM_QUITS.test(text) ? "/quit" : names.find((name) => name === `/${text}`);
  if (meant) throw new UserError(`Did you mean ${meant}? To send that word, type /${story ? "steer" : "ask"} ${text}.`);
  // Words meant for an agent that has finished meanwhile must not start, and pay for, another.
  if (story) return steerStory(app, story, text);
  if (agentAtWork(app.get())) return steer(app, text);
  if (app.get().atWork.length < 2) return ask(app, text);
  const remedy = whichOne(app.get()) || "This story is between two stages.";
  throw new UserError(`Nothing was sent. ${remedy} /ask TEXT asks another agent.`);
}

/** Runs a /command, on the story that it names or else on the selected one. */
function runCommand(app: App, bindings: Binding[], line: string): unknown {
  const [name, rest] = firstWord(line);
  const namesakes = bindings.filter((each) => commandName(each) === name);
  const [first] = namesakes;
  if (!first) {
    const requests = slashCommands(app.host.project.root);
    if (commandNamed(requests, name)) return ask(app, `/${line}`);
    const guess = guessAt(name, [
      ...bindings.flatMap((each) => commandName(each) ?? []),
      ...requests.map((each) => each.name),
    ]);
    const help = guess ? `Did you mean ${guess}?` : "/help lists them, and /ask TEXT sends any text.";
    throw new UserError(`There is no command /${oneLine(name, 40)}. ${help}`);
  }
  const [id, afterId] = firstWord(rest);
  const { board, adHocRuns, notes } = app.get();
  const named = [id, `question ${id}`].find((key) => board.stories.has(key) || adHocRuns.has(key) || notes.has(key));
  const namesStory = !TAKE_FREE_TEXT.includes(name) && named !== undefined;
  const text = namesStory ? afterId : rest;
  // A mistyped id must not make the command fall on the selected story.
  const isStray = !namesStory && !TAKE_FREE_TEXT.includes(name) && /^[A-Za-z]+-\d+$/.test(id);
  if (isStray || (text && first.command === name))
    throw new UserError(`/${name}: "${oneLine(isStray ? id : text, 40)}" is not a story's id.`);
  if (namesStory) {
    openPage(app, undefined);
    app.set({ selected: named, following: false, filter: "" });
  }
  // With an id, or with a plan selected, /approve means the plan before it means whichever call is waiting.
  const fitting = namesakes.filter(({ applies }) => applies?.(app.get()));
  const ranked = [...fitting, ...(namesStory ? namesakes.toReversed() : namesakes)];
  const binding = ranked.find((each) => !each.disabled?.(app.get()));
  if (!binding) throw new UserError(disabledReasonOf(ranked, app.get()) ?? "");
  const target = binding.target?.(app.get()) ?? named;
  if (namesStory && target !== named) throw new UserError(`/${name} would act on ${target}, not on ${named}.`);
  return binding.run(app, text || undefined);
}

function firstWord(text: string): [word: string, rest: string] {
  const [, word = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [word, rest];
}

/** What the command that is being typed does, once it can be only one. */
function explanation(commands: Usage[], text: string): string | undefined {
  const [word] = firstWord(text.slice(0, 200));
  const begun = commands.filter(([usage]) => word.startsWith("/") && usage.startsWith(word));
  const exact = begun.find(([usage]) => firstWord(usage)[0] === word);
  return (exact ?? (begun.length === 1 ? begun[0] : undefined))?.join(" — ");
}

function completions(app: App, names: string[], before: string): string[] {
  const word = /\S*$/.exec(before.slice(-500))?.[0] ?? "";
  if (word.startsWith("@")) return pathsStartingWith(app.host.project.root, word.slice(1)).map((path) => `@${path}`);
  if (/^\/\S*$/.test(before)) return names.filter((name) => name.startsWith(word));
  if (!/^\/\S+ \S+$/.test(before)) return [];
  return idsStartingWith(app.get().board, word, MOST_COMPLETIONS);
}
