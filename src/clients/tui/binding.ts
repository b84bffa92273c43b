// The shape of the key table, and what is read from its rows.
import { slashCommands, usageOf } from "../../project/slash-commands.ts";
import type { App } from "./app.ts";
import type { State } from "./state.ts";

/** One row of the key table, which feeds dispatch, the prompt's commands, the footer, the help and the manual. */
export interface Binding {
  /** Where two bindings share a key, the first that is enabled takes it. */
  keys: string[];
  /** Its name on the prompt line, after the slash, with a word for the text that it takes there. */
  command?: string;
  does: string;
  /** Its letter in the selected story's menu, where the rare actions live. */
  menu?: string;
  /** Whether the menu asks before it runs this, which spends money at once. */
  confirms?: boolean;
  /** Its word in the footer, if it should be there now. */
  hint?: string | ((state: State) => string | false | undefined);
  /** Whether it is for the kind of thing that is selected. Of bindings that share a key, that one says why it is refused. */
  applies?: (state: State) => unknown;
  /** The story that it would act on, where that need not be the selected one. */
  target?: (state: State) => string | undefined;
  /** Why it cannot be used now. */
  disabled?: (state: State) => string | false | undefined;
  run(app: App, text?: string): unknown;
}

/** The bindings, by their heading in the help. */
export type KeyTable = Record<string, Binding[]>;

/** Why none of the bindings that share a key or a command can be used. */
export function disabledReasonOf(namesakes: Binding[], state: State): string | undefined {
  const fitting = namesakes.find(({ applies }) => applies?.(state)) ?? namesakes.find(({ applies }) => !applies);
  return (fitting ?? namesakes[0])?.disabled?.(state) || undefined;
}

/** The binding's command without its argument's placeholder. */
export function commandName({ command }: Binding): string | undefined {
  return command?.split(" ")[0];
}

/** A row of the help: what to press or type, and what that does. */
export type HelpRow = [form: string, does: string];

/** The help's rows for the commands that the screen carries out itself. */
export function ownCommands(bindings: Binding[]): HelpRow[] {
  return bindings.flatMap(({ command, does }): HelpRow[] => (command ? [[`/${command}`, does]] : []));
}

/** The commands that ask an agent. One that has the name of a binding is reached through /ask. */
export function requestCommands(root: string, bindings: Binding[]): HelpRow[] {
  return slashCommands(root).map((request) => {
    const [form, does] = usageOf(request);
    return [bindings.some((each) => commandName(each) === request.name) ? `/ask ${form}` : form, does];
  });
}

/** Makes a footer hint that is shown only while no page is open. */
export const onBoard = (word: string) => (state: State) => !state.page && word;
