// The prompt line: words for an agent, a /command or a !shell command, and completing them.
import { UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { commandNamed, guessAt, slashCommands } from "../../../project/slash-commands.ts";
import type { App } from "../app.ts";
import { pathsStartingWith } from "../attachments.ts";
import { type Binding, commandName, disabledReasonOf, type HelpRow, ownCommands, requestCommands } from "../binding.ts";
import { idsStartingWith } from "../board.ts";
import { saveLine } from "../history.ts";
import { noAnswer, whichOne } from "../objections.ts";
import { agentAtWork, type State } from "../state.ts";
import { ask, steer, steerStory } from "./agents.ts";
import { openField } from "./dialogs.ts";
import { goTo } from "./pages.ts";
import { runShellCommand } from "./shell.ts";

const MOST_COMPLETIONS = 200;
/** After these the first word is always part of the text, even if it is a story's id. */
const TAKE_FREE_TEXT = ["ask", "steer", "add", "deny", "search", "plan"];
const VIM_QUITS = /^(w?qa?|x)!?$/;

/** Opens the prompt line. */
export function openPrompt(app: App, bindings: Binding[]): void {
  const agent = agentAtWork(app.get());
  // A small screen cannot list them all, so those that no key leads to come first.
  const commands = [
    ...ownCommands(bindings.filter(({ keys }) => keys.length === 0)),
    ...requestCommands(app.host.project.root, bindings),
    ...ownCommands(bindings.filter(({ keys }) => keys.length > 0)),
  ];
  const names = [...new Set(commands.map(([usage]) => firstWord(usage)[0]))];
  openField(app, {
    name: "prompt",
    title: `${useOfWords(app.get())} · /command · @file · !shell`,
    verb: agent ? "send" : "ask",
    history: app.get().history,
    complete: (before) => completions(app, names, before),
    explain: (text) => explanation(commands, text),
    async submit(text) {
      if (text === "") return;
      saveLine(app.paths, text, app.host.redact);
      if (text === "!") throw new UserError("Put a shell command after the !, as in !git status.");
      if (text.startsWith("/")) await runCommand(app, bindings, text.slice(1));
      else if (text.startsWith("!")) await runShellCommand(app, text.slice(1).trim());
      else await sendWords(app, agent?.story, text, names);
    },
  });
}

/** What plain words on the prompt line would do, for its title. */
function useOfWords(state: State): string {
  const agent = agentAtWork(state);
  if (agent) return `Steer ${agent.story}`;
  if (state.atWork.length > 1) return "/ask";
  return noAnswer(state) ? "Ask" : `Ask anew (/continue follows up ${state.selected})`;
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
  if (!first) return runRequest(app, bindings, line);

  const { named, text } = argumentsOf(app.get(), name, rest);
  const takesText = first.command !== name;
  if (text && !takesText) throw notAnId(name, text);
  if (named) goTo(app, named);
  // With an id, or with a plan selected, /approve means the plan before it means whichever call is waiting.
  const fitting = namesakes.filter(({ applies }) => applies?.(app.get()));
  const ranked = [...fitting, ...(named ? namesakes.toReversed() : namesakes)];
  const binding = ranked.find((each) => !each.disabled?.(app.get()));
  if (!binding) throw new UserError(disabledReasonOf(ranked, app.get()) ?? "");
  const target = binding.target?.(app.get()) ?? named;
  if (named && target !== named) throw new UserError(`/${name} would act on ${target}, not on ${named}.`);
  return binding.run(app, text || undefined);
}

/** Splits what follows a command's name into the story, ask or question that it names, if any, and the text after. */
function argumentsOf({ board, adHocRuns, notes }: State, name: string, rest: string): { named?: string; text: string } {
  if (TAKE_FREE_TEXT.includes(name)) return { text: rest };
  const [id, afterId] = firstWord(rest);
  const named = [id, `question ${id}`].find((key) => board.stories.has(key) || adHocRuns.has(key) || notes.has(key));
  if (named) return { named, text: afterId };
  // A mistyped id must not make the command fall on the selected story.
  if (/^[A-Za-z]+-\d+$/.test(id)) throw notAnId(name, id);
  return { text: rest };
}

function notAnId(command: string, words: string): UserError {
  return new UserError(`/${command}: "${oneLine(words, 40)}" is not a story's id.`);
}

/** Runs a command that asks an agent. If there is none of that name, it throws with a guess at what was meant. */
function runRequest(app: App, bindings: Binding[], line: string): unknown {
  const [name] = firstWord(line);
  const requests = slashCommands(app.host.project.root);
  if (commandNamed(requests, name)) return ask(app, `/${line}`);
  const known = [...bindings.flatMap((each) => commandName(each) ?? []), ...requests.map((each) => each.name)];
  const guess = guessAt(name, known);
  const help = guess ? `Did you mean ${guess}?` : "/help lists them, and /ask TEXT sends any text.";
  throw new UserError(`There is no command /${oneLine(name, 40)}. ${help}`);
}

function firstWord(text: string): [word: string, rest: string] {
  const [, word = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(text) ?? [];
  return [word, rest];
}

/** What the command that is being typed does, once it can be only one. */
function explanation(commands: HelpRow[], text: string): string | undefined {
  const [word] = firstWord(text.slice(0, 200));
  const begun = commands.filter(([usage]) => word.startsWith("/") && usage.startsWith(word));
  const exact = begun.find(([usage]) => firstWord(usage)[0] === word);
  return (exact ?? (begun.length === 1 ? begun[0] : undefined))?.join(" — ");
}

/** The paths, commands or ids that the word before the cursor could become. */
function completions(app: App, names: string[], before: string): string[] {
  const word = /\S*$/.exec(before.slice(-500))?.[0] ?? "";
  if (word.startsWith("@")) return pathsStartingWith(app.host.project.root, word.slice(1)).map((path) => `@${path}`);
  if (/^\/\S*$/.test(before)) return names.filter((name) => name.startsWith(word));
  if (!/^\/\S+ \S+$/.test(before)) return [];
  return idsStartingWith(app.get().board, word, MOST_COMPLETIONS);
}
