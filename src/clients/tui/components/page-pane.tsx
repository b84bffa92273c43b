import { memo } from "react";
import { whereabouts, withCursor } from "../review/review.ts";
import { positionOf } from "../state.ts";
import { span } from "../text/line.ts";
import { DocumentPane, type Placement } from "./pane.tsx";
import { useScreen } from "./use-screen.ts";

/** The open page: details, a diff, the help and so on. `actions/pages.ts` makes their documents. */
export const PagePane = memo(function PagePane(placement: Placement) {
  const page = useScreen((state) => state.page);
  const position = useScreen((state) => positionOf(state, "page"));
  if (!page) return null;
  const { review } = page;
  return (
    <DocumentPane
      {...placement}
      name="page"
      title={[span(page.title)]}
      borderColor={page.kind === "ask" ? "yellow" : undefined}
      document={review ? withCursor(page.document, review.cursor) : page.document}
      noteFor={review && (() => whereabouts(review))}
      position={position}
    />
  );
});
