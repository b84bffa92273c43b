// `!command` on the prompt line.
import { messageOf } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { batched } from "../../../record/follow.ts";
import { type App, showMessage } from "../app.ts";
import type { Page } from "../state.ts";
import { documentOf, plainDocument } from "../text/document.ts";
import { openPage } from "./pages.ts";

const LONGEST_OUTPUT = 500_000;
const BATCH_MS = 100;

/** Runs the operator's own shell command, with its output on a page. Closing the page ends it. */
export async function runShellCommand(app: App, command: string): Promise<void> {
  const aborter = new AbortController();
  const cancel = () => aborter.abort();
  const title = `$ ${oneLine(command, 200)}`;
  let output = "";
  const show = (change: Partial<Page>) => {
    const { page } = app.get();
    if (page?.cancel === cancel) app.set({ page: { ...page, document: plainDocument(output), ...change } });
  };
  const update = batched(() => show({}), BATCH_MS);

  openPage(app, { kind: "output", title, document: documentOf([]), cancel }, "end");
  const onOutput = (text: string) => {
    output = (output + text).slice(-LONGEST_OUTPUT);
    update();
  };
  const { ok, message } = await app.host
    .run(command, aborter.signal, onOutput)
    .catch((error) => ({ ok: false, message: aborter.signal.aborted ? "Cancelled." : messageOf(error) }));
  update.cancel();
  show({ cancel: undefined, title: `${ok ? "✓" : "✗"} ${title}` });
  showMessage(app, message, ok);
}
