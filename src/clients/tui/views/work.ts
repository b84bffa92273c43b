// The line that lists what is at work, while there is more than one to switch between.
import { stageName } from "../route.ts";
import { type State, stageOn } from "../state.ts";
import { firstThatFits, joined, type Line, span } from "../text/line.ts";

export function workLines(state: State): Line[] {
  const { atWork, selected = "", live, size } = state;
  if (atWork.length < 2) return [];
  const tab = (id: string, namesStage: boolean): Line => {
    const stage = stageOn(state, id)?.stage;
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
  ].map((tabs) => [span(" "), ...joined(tabs, span(" "))]);
  return [firstThatFits(wordings, size.width - 1)];
}
