// What `doctor` says of the bot. It only reads, so nothing appears in the channel.
import { EXIT, messageOf, UserError } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { Environment } from "../../process/child.ts";
import type { DiscordConfig } from "../../workflow/config.ts";
import { INTENT_REMEDY, NO_TOKEN, openChannel } from "./channel.ts";

export async function examineDiscord(
  { channel: id, operators }: DiscordConfig,
  env: Environment,
  signal: AbortSignal,
): Promise<{ text: string; warning?: string }> {
  const channel = openChannel(id, env);
  if (!channel) return { text: "off", warning: NO_TOKEN };
  try {
    const { botName, channelName, newest, readsAll } = await channel.enter(signal);
    // Without the permission, Discord answers with no messages and no error.
    const { value: oldest } = await channel.pagesAfter("0", signal).next();
    const warnings = [
      !readsAll && `It gets the text only of messages that mention it. ${INTENT_REMEDY}`,
      newest !== "0" &&
        oldest.length === 0 &&
        "It sees no message there. Give it Read Message History in that channel.",
      operators.length === 0 && "Nobody can answer it. List your user's id under discord.operators in ralph.yaml.",
    ];
    return {
      text: `${botName} is in #${channelName}, and obeys ${count(operators.length, "operator")}; posting is not tried`,
      warning: warnings.filter(Boolean).join("\n"),
    };
  } catch (error) {
    throw new UserError(`The bot cannot use Discord: ${messageOf(error)}.`, EXIT.failed);
  } finally {
    await channel.close();
  }
}
