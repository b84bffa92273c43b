// A writer in a process of its own: `writer BACKLOG NAME STEP...`. A step is a story's id, "add", or "stall".
import { readSync, writeSync } from "node:fs";
import { BacklogFile } from "../../src/backlog/file.ts";

const [path, name, ...steps] = process.argv.slice(2);
const file = new BacklogFile(path);
const signed = (story, mark) => ({ reviewFeedback: `${story.reviewFeedback} ${mark}`.trim() });

/** Says where it has got to, and goes on when standard input has a byte or has ended. */
function wait(word) {
  writeSync(1, `${word}\n`);
  readSync(0, Buffer.alloc(1));
}

wait("ready");
for (const [index, step] of steps.entries()) {
  const mark = `${name}.${index}`;
  if (step === "add") await file.add({ title: mark });
  else
    await file.update(step === "stall" ? "A" : step, (story) => {
      if (step === "stall") wait("locked");
      return signed(story, mark);
    });
}
