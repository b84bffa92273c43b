// With the operator's stored login, gh could do on GitHub all that agents may not do with git.
import { forbids, type Program, unclear, unlisted, when } from "../effects.ts";
import { isKnown } from "../unknowns.ts";
import { list, optionsOf, rowOf } from "./options.ts";

const REFUSED = forbids(
  "gh",
  "Only the loop and the operator change pull requests and the repository on GitHub, or see the login; leave your changes in the working tree, and say in your verdict what else is needed.",
);

/** The subcommands that are not refused, by group. In these groups every other one is. */
const HARMLESS: Record<string, string[]> = {
  pr: list("list ls status view diff checks"),
  repo: list("list ls view clone gitignore license"),
  auth: list("status"),
  alias: list("list ls"),
  config: [],
};

const api: Program = (args) => {
  const options = optionsOf(args, "-X --method -f --raw-field -F --field --input -H --header -q --jq -t --template");
  const fields = options.values("-f --raw-field -F --field");
  const sendsData = fields.length > 0 || options.has("--input");
  const method = options.values("-X --method").at(-1) ?? (sendsData ? "POST" : "GET");
  if (/^(GET|HEAD)$/i.test(method)) return [];
  // GraphQL posts its queries too. One that cannot be seen may be a mutation.
  const isQuery =
    options.operands[0] === "graphql" &&
    !options.has("--input") &&
    fields.every((field) => isKnown(field) && !/\bmutation\b|^query=@/.test(field));
  return when(!isQuery, REFUSED);
};

/**
 * Refuses what changes pull requests or the repository, or shows the login. What is not refused is still asked about,
 * like any program that no rule allows.
 */
export const gh: Program = (args, context) => {
  const isRepository = (arg: string, at: number) =>
    /^(-R|--repo)/.test(arg) || /^(-R|--repo)$/.test(args[at - 1] ?? "");
  const [group = "help", ...rest] = args.filter((arg, at) => !isRepository(arg, at));
  const [command = "--help"] = rest;
  const harmless = rowOf(HARMLESS, group);
  if (!isKnown(group) || (harmless && !isKnown(command))) return unclear("The gh command");

  const isRefused =
    group === "co" ||
    (group === "auth" && optionsOf(rest).has("-t --show-token")) ||
    (harmless && ![...harmless, "--help", "-h"].includes(command));
  return [...when(isRefused, REFUSED), ...when(group === "api", api(rest, context)), ...unlisted("gh")];
};
