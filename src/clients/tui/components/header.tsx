// The top of the screen: the loop's state and what waits for the operator, and below that what is at work.

import { Box } from "ink";
import { memo } from "react";
import { count, dollars, oneLine } from "../../../base/text.ts";
import { backendsInWords } from "../../../workflow/describe.ts";
import { isCostPartial } from "../../../workflow/live.ts";
import { loopStatusOf, needsOf } from "../attention.ts";
import { stageName } from "../route.ts";
import { stageOn } from "../state.ts";
import { firstThatFits, joined, type Line, lineWidth, span } from "../text/line.ts";
import { TextLine } from "./text.tsx";
import { useScreen } from "./use-screen.ts";

/** The top line. As the terminal narrows, its facts go one by one and the needs shrink to marks. */
export const Header = memo(function Header() {
  const width = useScreen(({ size }) => size.width - 2);
  const projectName = useScreen(({ backlog }) => backlog.project);
  const { board, live, link } = useScreen(({ board, live, link }) => ({ board, live, link }));
  const { session } = live;

  const [word, color] = loopStatusOf({ link, live });
  const status = [span(word, color, "bold")];
  const project = [span(oneLine(projectName, 40), "bold")];
  const place = joined([project, session ? [span(session.base, "dim")] : []]);
  const landed = [span(`${board.landed}/${board.total}`), span(" landed", "dim")];
  const cost = [span(dollars(live.cost, isCostPartial(live)))];
  const payer = session ? [span(backendsInWords(session), "dim")] : [];
  const unverified = session?.checks.length === 0 ? [span("unverified", "yellow")] : [];
  const { on: isConfined, isFault } = session?.sandbox ?? {};
  const sandbox = session ? [span(isConfined ? "sandbox" : "no sandbox", isFault ? "yellow" : "dim")] : [];
  // Ideas can wait, so they ring no bell and give way to all else.
  const ideas = board.ideas.length > 0 ? [span(count(board.ideas.length, "idea"), "dim")] : [];
  const wordings = [
    [status, place, landed, cost, payer, sandbox, unverified, ideas],
    [status, place, landed, cost, payer, sandbox, unverified],
    [status, project, landed, cost, payer, sandbox, unverified],
    [status, project, landed, cost, sandbox, unverified],
    [status, project, landed, cost, unverified],
    [status, project, landed, cost],
    [status, project, cost],
    [status, project],
  ].map((parts) => joined(parts, span("  ")));

  const needs = needsOf({ board, live });
  const inWords = joined(needs.map(({ words }) => [span(words, "yellow", "bold")]));
  const inMarks = needs.map(({ mark, ids }) => span(` ${mark}${ids.length}`, "yellow", "bold"));
  const roomBeside = (wording: number) => width - lineWidth(wordings.at(wording) ?? []) - 1;
  // The needs are in words if the cost still fits beside them, and else in marks if the project's name does.
  const right = lineWidth(inWords) < roomBeside(-2) ? inWords : firstThatFits([inMarks, []], roomBeside(-1));

  return (
    <Box paddingX={1} flexShrink={0} justifyContent="space-between">
      <TextLine line={firstThatFits(wordings, width - lineWidth(right) - 2)} maxWidth={width} />
      {right.length > 0 && <TextLine line={right} />}
    </Box>
  );
});

/** A tab for each story or ask at work. Where they do not fit, the selected one comes first. */
export const WorkTabs = memo(function WorkTabs() {
  const width = useScreen(({ size }) => size.width - 1);
  const { atWork, selected = "", live } = useScreen(({ atWork, selected, live }) => ({ atWork, selected, live }));

  const tab = (id: string, namesStage: boolean): Line => {
    const stage = stageOn({ live }, id)?.stage;
    const mark = live.asks.some(({ story }) => story === id) ? span("? ", "yellow", "bold") : span("◆ ", "cyan");
    const words = namesStage && stage ? `${id} ${stageName(stage)}` : id;
    return id === selected ? [span("["), mark, span(words, "bold"), span("]")] : [span(" "), mark, span(`${words} `)];
  };
  const ids = atWork.map((id) => tab(id, false));
  const at = Math.max(0, atWork.indexOf(selected));
  const wordings = [
    atWork.map((id) => tab(id, true)),
    ids,
    [[span(`${atWork.length} at work`, "dim")], ...ids.slice(at), ...ids.slice(0, at)],
  ].map((tabs) => joined(tabs, span(" ")));

  return (
    <Box paddingLeft={1} flexShrink={0}>
      <TextLine line={firstThatFits(wordings, width - 1)} maxWidth={width} />
    </Box>
  );
});
