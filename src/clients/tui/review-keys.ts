// The part of the key table for an open diff.

import { comment, toggleFresh, toggleList, toPart } from "./actions/review.ts";
import type { Binding } from "./binding.ts";
import type { State } from "./state.ts";

const IN_A_REVIEW = {
  applies: ({ page }: State) => page?.review,
  disabled: ({ page }: State) => !page?.review && "Open a diff first, with d.",
};
const isOnEntry = ({ page }: State) => page?.review?.rows[page.review.cursor]?.kind === "entry";

export const REVIEW_KEYS: Binding[] = [
  { keys: ["c"], does: "Comment on the line", hint: "comment", ...IN_A_REVIEW, run: comment },
  {
    keys: ["L"],
    does: "Show only what is new",
    hint: ({ page }) => (page?.review?.showsFresh ? "all" : "new"),
    disabled: (state) =>
      IN_A_REVIEW.disabled(state) || (!state.page?.review?.fresh && "You have seen no earlier version."),
    run: toggleFresh,
  },
  { keys: ["]"], does: "Go to the next file", hint: "file", ...IN_A_REVIEW, run: (app) => toPart(app, "file", 1) },
  { keys: ["["], does: "Go to the file before", ...IN_A_REVIEW, run: (app) => toPart(app, "file", -1) },
  { keys: ["."], does: "Go to the next hunk", hint: "hunk", ...IN_A_REVIEW, run: (app) => toPart(app, "hunk", 1) },
  { keys: [","], does: "Go to the hunk before", ...IN_A_REVIEW, run: (app) => toPart(app, "hunk", -1) },
  { keys: ["l"], does: "Go to the list of files", hint: "list", ...IN_A_REVIEW, run: toggleList },
  {
    keys: ["enter"],
    does: "Go to the listed file",
    ...IN_A_REVIEW,
    disabled: (state) => !isOnEntry(state) && "Move to a file in a diff's list first.",
    run: toggleList,
  },
];
