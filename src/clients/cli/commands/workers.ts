import { EXIT } from "../../../base/errors.ts";
import { count, jsonLine, oneLine } from "../../../base/text.ts";
import { hiveOf, listWorkers } from "../../../hive/inspect.ts";
import type { Sighting } from "../../../hive/roster.ts";
import { readConfig } from "../../../project/config.ts";
import { findRoot } from "../../../project/locate.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand<{ json?: boolean }> = async (place, _args, { json }) => {
  const hive = hiveOf(readConfig(findRoot(place)));
  const workers = (await listWorkers(hive, process.env)).map(entryOf);
  if (json) console.log(jsonLine({ hive: hive.name, workers }));
  else if (workers.length === 0)
    console.log(`The hive ${hive.name} has no workers. Start one with \`ralph-tui worker\`.`);
  else console.log(workers.flatMap(linesOf).join("\n"));
  return EXIT.ok;
};

function entryOf({ name, report, refusal }: Sighting) {
  if (!report) return { name, refusal };
  const { domains, slots, backend, billing, sandbox, seats } = report;
  const stories = seats.map(({ story, job }) => ({
    id: story,
    activity: (!job?.isDone && job?.activity) || "waiting",
  }));
  return { name, domains, slots, backend, billing, sandbox, stories };
}

function linesOf({ name, refusal, ...worker }: ReturnType<typeof entryOf>): string[] {
  if (!worker.stories) return [oneLine(`${name}: gets no work, as ${refusal}`)];
  const { domains, slots, backend, billing, sandbox, stories } = worker;
  const offer = `${count(slots, "slot")} for ${domains.join(", ")}; ${backend} (${billing}); sandbox ${sandbox ? "on" : "off"}`;
  return [oneLine(`${name}: ${offer}`), ...stories.map(({ id, activity }) => `  ${id}  ${activity}`)];
}
