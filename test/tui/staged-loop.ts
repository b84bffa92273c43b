// Plays the loop's part for a screen: the real socket and live files, with events that the test writes itself.
// It is for what no agent could be made to do on cue, such as a flood while the operator scrolls.
import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { listen } from "../../src/clients/control/server.ts";
import { Shell } from "../../src/process/shell.ts";
import { ensureFolder, recordPaths } from "../../src/record/paths.ts";
import { foldLive, NOT_STARTED } from "../../src/workflow/live.ts";
import { event, SESSION } from "./events.ts";

export async function stagedLoop(project, session = {}) {
  const paths = recordPaths(project.root);
  const commands = [];
  const answeredAt = [];
  let live = NOT_STARTED;

  function emit(...bodies) {
    const events = bodies.flat().map(event);
    live = events.reduce(foldLive, live);
    for (const story of new Set(events.flatMap((each) => each.story ?? []))) {
      ensureFolder(paths, paths.story(story));
      const lines = events.filter((each) => each.story === story).map((each) => `${JSON.stringify(each)}\n`);
      appendFileSync(paths.stream(story), lines.join(""));
    }
    ensureFolder(paths, paths.live);
    writeFileSync(`${paths.snapshot}.new`, JSON.stringify(live));
    renameSync(`${paths.snapshot}.new`, paths.snapshot);
  }

  const server = await listen(
    {
      async command(command) {
        commands.push(command);
        if (command.type === "answer") answeredAt.push(performance.now());
        if (command.type === "answer") emit({ type: "permission.answer", id: command.ask, answer: command.answer });
        if (command.type === "stop") setImmediate(end);
        return { ok: true, message: `Did ${command.type}.` };
      },
      disconnect() {},
    },
    new Shell({}),
  );
  function end() {
    emit({ type: "loop.end", reason: "stopped", exit: 0 });
    server.close();
  }
  onTestFinished(server.close);
  emit({ type: "loop.start", ...SESSION, socket: server.socket, ...session });

  return { emit, end, paths, answeredAt, received: (type) => commands.filter((command) => command.type === type) };
}
