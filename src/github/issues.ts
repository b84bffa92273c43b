// Reads one issue, and opens one.

import * as z from "zod";
import { UserError } from "../base/errors.ts";
import { type Access, Gh, Refusal } from "./gh.ts";
import { repoOf } from "./repo.ts";

/** An issue on GitHub. Anyone may have written its text. */
export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
  author: string;
}

const REFERENCES = [
  /^#?(?<number>\d+)$/,
  /^(?<owner>[\w-]+)\/(?<name>[\w.-]+)#(?<number>\d+)$/,
  /^https:\/\/(?:www\.)?(?<host>[\w.-]+)\/(?<owner>[\w-]+)\/(?<name>[\w.-]+)\/issues\/(?<number>\d+)\/?(?:[?#]\S*)?$/,
];

const ISSUE = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: z.string().nullish(),
  user: z.object({ login: z.string() }).nullable(),
  pull_request: z.unknown().optional(),
});

/**
 * Reads the issue given as `#12`, `owner/name#12`, or an address. A bare number means an issue of the remote `origin`.
 */
export async function readIssue(access: Access, reference: string): Promise<Issue> {
  const { host = "github.com", owner, name, number } = partsOf(reference) ?? {};
  if (!number) throw new UserError(`"${reference}" names no issue. Give #12, owner/name#12 or its address.`);
  const repo = owner && name ? { host, owner, name } : await repoOf(access);
  const named = `${repo.owner}/${repo.name}#${number}`;
  const issue = await new Gh(access, repo).rest(`issues/${number}`, ISSUE).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    throw new UserError(`Cannot read ${named}. ${error.message}. Check the number, and that gh's account may see it.`);
  });
  if (issue.pull_request) throw new UserError(`${named} is a pull request. Give an issue.`);
  return issueFrom(issue);
}

/**
 * Opens an issue, or returns an open one by `author` whose title is the same up to its colon: the rest may have been
 * reworded.
 */
export async function openIssue(gh: Gh, draft: Pick<Issue, "title" | "body" | "author">): Promise<Issue> {
  const { title, body, author } = draft;
  const open = await gh.list(`issues?state=open&creator=${encodeURIComponent(author)}`, ISSUE);
  const earlier = open.find((issue) => issue.title.split(":")[0] === title.split(":")[0] && !issue.pull_request);
  return issueFrom(earlier ?? (await gh.rest("issues", ISSUE, { title, body })));
}

function partsOf(reference: string): Record<string, string | undefined> | undefined {
  return REFERENCES.map((form) => form.exec(reference.trim())?.groups).find(Boolean);
}

function issueFrom({ number, html_url, title, body, user }: z.infer<typeof ISSUE>): Issue {
  return { number, url: html_url, title, body: body ?? "", author: user?.login ?? "ghost" };
}
