import type { ExitCode } from "../../base/errors.ts";
import { answerPlan, type PlanAnswer } from "../../loop/planning/approval.ts";
import type { Place } from "../../project/locate.ts";
import { throughLoopOrAlone } from "./workshop-command.ts";

export function sendPlanAnswer(place: Place, command: PlanAnswer): Promise<ExitCode> {
  return throughLoopOrAlone(
    place,
    command,
    async (shop) => `${await answerPlan(shop, command)} Start the loop to go on: \`ralph-tui\` or \`ralph-tui --ci\`.`,
  );
}
