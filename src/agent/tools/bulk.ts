// Many reads or edits in one call.
import * as z from "zod";
import { codeOf, messageOf } from "../../base/errors.ts";
import { Draft } from "./draft.ts";
import { editInput, pageOfFile, replaceIn } from "./files.ts";
import { type CallContext, composite, pathInput, ToolError } from "./tool.ts";

const MOST_FILES = 50;
/** The most characters that one call returns, for all its files together. */
const ROOM = 60_000;

export const bulkFileOperations = composite({
  description: "Works on many files in one call.",
  input: z
    .object({
      read: z.array(pathInput).max(MOST_FILES).optional().describe("The files to read, 60 KB in all"),
      edits: z
        .array(editInput)
        .optional()
        .describe("In the place of `read`: edits as for edit_file, made in order, all or none"),
    })
    .refine(({ read, edits }) => !read?.length !== !edits?.length, "Give either read or edits"),
  readOnly: (input) => !z.object({ edits: z.array(z.unknown()).min(1) }).safeParse(input).success,
  needs: { edits: "edit_file" },
  paged: true,
  plan({ read = [], edits = [] }, context) {
    if (edits.length === 0) {
      const paths = [...new Set(read)];
      return {
        acts: paths.map((path) => ({ tool: "read_file", input: { path } })),
        run: () => readAll(paths, context),
      };
    }
    return { acts: edits.map((input) => ({ tool: "edit_file", input })), run: () => editAll(edits, context) };
  },
});

/**
 * Reads the files into one answer. Each file has an equal share of the room that is left, so a long one cannot crowd
 * out those after it.
 */
async function readAll(paths: string[], context: CallContext): Promise<string> {
  const shown: string[] = [];
  let room = ROOM;
  for (const [at, path] of paths.entries()) {
    const text = await pageOfFile({ path }, Math.floor(room / (paths.length - at)), context).catch(asNote);
    room -= text.length;
    shown.push(`<file path="${path}">\n${text.replace(/\n$/, "")}\n</file>`);
  }
  return shown.join("\n");
}

function asNote(error: unknown): string {
  if (!(error instanceof ToolError || codeOf(error))) throw error;
  return `[${messageOf(error)}]`;
}

async function editAll(edits: z.infer<typeof editInput>[], context: CallContext): Promise<string> {
  const draft = new Draft(context);
  const done: string[] = [];
  for (const [at, edit] of edits.entries()) {
    const note = await replaceIn(draft, edit).catch((error) => {
      throw new ToolError(`Edit ${at + 1} of ${edits.length} failed, so none was made. ${asNote(error)}`);
    });
    done.push(note);
  }
  draft.save();
  return done.join("\n");
}
