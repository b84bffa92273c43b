// Runs secretlint's rules on a text. Its own engine is not used, because that keeps timing marks for every file it has
// seen and searches them all for each new one, which a loop that runs for days cannot afford.
import { posix } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

export interface Match {
  /** The id of the rule's message. */
  id: string;
  value: string;
  index: number;
}

/**
 * The rule that is not run, because it reads .p12 files from the disk. The key in a service account's JSON is found by
 * the rule for private keys.
 */
const LEFT_OUT = "@secretlint/secretlint-rule-gcp";

/** The rules that are run. Filters are left out, and with them the `secretlint-disable` comment. */
const SCANNERS = rules.filter(({ meta }) => meta.type === "scanner" && meta.id !== LEFT_OUT);

/** The credentials that secretlint's preset lacks. */
const MORE_FORMS = {
  DiscordWebhook: /https:\/\/(?:\w+\.)?discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks\/\d{17,}\/[\w-]{60,}/g,
  ClaudeToken: /\bsk-ant-(?:oat|ort|admin)\d\d-[\w-]{80,}/g,
  OpenRouterKey: /\bsk-or-v1-[0-9a-f]{64}\b/g,
  StripeKey: /\b[rs]k_live_[A-Za-z0-9]{24,}/g,
};

export async function scan(filePath: string, content: string): Promise<Match[]> {
  const matches: Match[] = Object.entries(MORE_FORMS).flatMap(([id, form]) =>
    [...content.matchAll(form)].map((match) => ({ id, value: match[0], index: match.index })),
  );
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
    ignore() {},
    report({ message, range }) {
      // Some rules' ranges are not quite the secret's, but each hands the secret to its message first.
      const value = String(Object.values(message.data ?? {})[0] ?? content.slice(...range));
      matches.push({ id: message.messageId, value, index: range[0] });
    },
  };
  // Only filters ask a source for more than this.
  const source = { content, filePath, ext: posix.extname(filePath) } as SecretLintSourceCode;
  for (const rule of SCANNERS) await rule.create(context, { enableIDScanRule: true }).file?.(source);
  return matches.sort((a, b) => a.index - b.index);
}
