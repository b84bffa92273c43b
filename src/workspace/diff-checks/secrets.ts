// Which of the scanner's matches are real secrets that this story brought in.
import { oneLine } from "../../base/text.ts";
import type { Change } from "./change.ts";
import type { Match } from "./scanner.ts";

interface Kind {
  name: string;
  /** What a match must also look like, for a rule that matches ordinary code too. */
  form?: RegExp;
  /** Its rule has checked its structure, and a real one may look like a placeholder in parts. */
  verified?: boolean;
}

const DATABASE = { name: "a database password" };
const KINDS: Record<string, Kind> = {
  ANTHROPIC_API_KEY: { name: "an Anthropic API key" },
  AWSAccessKeyID: { name: "an AWS access key id", form: /^A[KS]IA/ },
  AWSSecretAccessKey: { name: "an AWS secret access key" },
  BasicAuth: { name: "a password in a URL" },
  ClaudeToken: { name: "an Anthropic token" },
  DiscordWebhook: { name: "a Discord webhook" },
  GITHUB_TOKEN: { name: "a GitHub token" },
  IncomingWebhook: { name: "a Slack webhook" },
  LINEAR_API_TOKEN: { name: "a Linear token" },
  MongoDBConnection: DATABASE,
  MySQLConnection: DATABASE,
  NPM_ACCESS_TOKEN: { name: "an npm token", form: /^npm_[^_]+$/ },
  Npmrc_authToken: { name: "an npm token", form: /^\S{16}/ },
  OPENAI_TOKEN: { name: "an OpenAI API key" },
  OPS_TOKEN: { name: "a 1Password token", verified: true },
  OpenRouterKey: { name: "an OpenRouter API key" },
  PackageJSON_xOauthToken: { name: "a GitHub token" },
  PostgreSQLConnection: DATABASE,
  PrivateKey: { name: "a private key", verified: true },
  SENDGRID_KEY: { name: "a SendGrid API key", form: /^SG\.\w{22}\./ },
  SHOPIFY_KEY: { name: "a Shopify token" },
  SLACK_TOKEN: { name: "a Slack token", form: /\d{6}/ },
  StripeKey: { name: "a Stripe live key" },
};
const NOT_SECRET = ["AWSAccountID"];

const PLACEHOLDERS = [
  /example|placeholder|redacted|change_?-?me|dummy|sample/i,
  /(?<![a-z0-9])(?:fake|test|mock|your|token|secret|pass(?:word)?)(?![a-z])/i,
  /^(?:my|your|super|top)?(?:pass(?:wo?r?d)?|pwd?|secret|postgres|mysql|root|admin|bar)\d*$/i,
  /(.)\1{7}|x{6}|X{6}|\*{3}|\.{3}/,
  /12345678|abcdefgh/i,
  /^["']?[$%]|\$[{(]|[{<].*[>}]/,
  // The token in GitHub's own documentation.
  /^gh._16C7e42F292c6912E7710c838347Ae178B4a$/,
];

const LOGIN = /:\/\/[^:/]*:(?<password>[^@]*)@(?<host>\[[^\]]*\]|[\w.-]*)/;
/** This machine, a container's name, and the names that are reserved for examples. */
const NOBODYS_HOST =
  /^(?:[\w-]+|127\.[\d.]+|0\.0\.0\.0|\[::1\])$|(?:^|\.)(?:example(?:\.\w+)?|test|invalid|localhost)$/;

/** A refusal for each secret that the story adds. */
export async function addedSecrets(change: Change): Promise<string[]> {
  const { scan } = await import("./scanner.ts");
  const refusals = new Set<string>();
  for (const path of change.files) {
    const text = await change.read(path, "after");
    if (!text) continue;
    for (const match of await scan(path, text)) {
      const secret = secretIn(match);
      if (!secret || (await wasThere(change, path, secret))) continue;
      const line = text.slice(0, match.index).split("\n").length;
      refusals.add(
        `${oneLine(path)}:${line} adds what looks like ${KINDS[match.id]?.name ?? "a credential"}. Remove it, and read it from the environment instead. In a test or an example, use an obvious placeholder, such as one with EXAMPLE in it, or generate the value at run time.`,
      );
    }
  }
  return [...refusals];
}

/** The part of a match that must stay private, if any. */
function secretIn({ id, value }: Match): string | undefined {
  const kind = KINDS[id];
  if (kind?.verified) return value;
  if (NOT_SECRET.includes(id) || kind?.form?.test(value) === false) return undefined;
  const { password, host } = LOGIN.exec(value)?.groups ?? {};
  if (host && NOBODYS_HOST.test(host)) return undefined;
  if (PLACEHOLDERS.some((placeholder) => placeholder.test(password ?? value))) return undefined;
  return password === undefined ? value : `:${password}@`;
}

/**
 * Whether the base had the secret, in this file or another that the story changes: to move a secret is not to add it.
 */
async function wasThere(change: Change, path: string, secret: string): Promise<boolean> {
  const squeezed = (text = "") => text.replace(/\s+/g, "");
  for (const each of new Set([path, ...change.files])) {
    if (squeezed(await change.read(each, "before")).includes(squeezed(secret))) return true;
  }
  return false;
}
