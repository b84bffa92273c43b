// Decides who must see to a check that is not green: the engineer, a person, or nobody.

import picomatch from "picomatch";

export interface Check {
  name: string;
  /** `halted` means cancelled, never started, or waiting for a person's approval, and says nothing about the code. */
  state: "pending" | "passed" | "failed" | "halted";
  url: string;
  summary: string;
  /** The job's id in GitHub Actions, which has a log for it. */
  job?: number;
  /** Whether a rule of the branch requires it. Undefined for a whole workflow, and outside a pull request. */
  isRequired?: boolean;
}

export interface SortedChecks {
  isRunning: boolean;
  /** Failures that a change to the code may mend. */
  forEngineer: Check[];
  /** Those that hold the merge back, and that no change to the code will mend. */
  forPerson: Check[];
  /** Those that are not green, and hold nothing back. */
  passedOver: Check[];
}

/**
 * The names of checks that judge something other than the code. A match only keeps a check from the engineer, and never lets
 * a request merge, so a wrong one costs a question to the operator.
 */
const NOT_OF_CODE = [
  /\b(?:title|labels?|labeler|milestone|assignees?|linked issues?|branch name|wip|approvals?)\b/,
  /\b(?:(?:semantic|lint|validate) (?:pr|pull requests?)|(?:pr|pull request) (?:lint|description|body|size|checklist))\b/,
  /\b(?:commitlint|commit (?:messages?|lint)|conventional commits?|dco|cla|easycla|sign ?off)\b/,
  /\b(?:previews?|deploy|deployments?|vercel|netlify|cloudflare pages|amplify)\b/,
];
/** The names of jobs that judge the code, whatever their workflow is called: "Test and deploy" has both kinds. */
const OF_CODE = /\b(?:tests?|specs?|e2e)\b|^(?:build|compile|lint|format|types|type ?check|ci)\b(?: \d|$)/;

/**
 * Sorts a commit's checks. `ignored` are the operator's patterns, and `excused` the names of the optional checks that have
 * had their one turn.
 */
export function sortChecks(all: Check[], ignored: string[], excused: string[] = []): SortedChecks {
  const checks = all.filter((check) => check.isRequired || !isNamed(check, ignored));
  const red = checks.filter(({ state }) => state === "failed" || state === "halted");
  const optional = red.filter((check) => isOptional(check, all));
  const binding = red.filter((check) => !optional.includes(check));
  const mendable = binding.filter(isMendable);
  // A required job that only sums up the others has no log worth reading, so with it go even those that have had their turn.
  const jobs = optional.filter(
    (check) => isMendable(check) && check.job && (mendable.length > 0 || !excused.includes(check.name)),
  );
  return {
    isRunning: checks.some(({ state }) => state === "pending"),
    forEngineer: [...jobs, ...mendable].toSorted((a, b) => all.indexOf(a) - all.indexOf(b)),
    forPerson: binding.filter((check) => !mendable.includes(check)),
    passedOver: optional.filter((check) => !jobs.includes(check)),
  };
}

/** Whether the branch's rules leave this check out. Where they require none, they do not say which ones matter. */
export function isOptional(check: Check, all: Check[]): boolean {
  return check.isRequired === false && all.some(({ isRequired }) => isRequired);
}

function isMendable({ state, name }: Check): boolean {
  const wordsOf = (text: string) =>
    text
      .toLowerCase()
      .replace(/[^a-z\d]+/g, " ")
      .trim();
  const isOfCode = OF_CODE.test(wordsOf(jobName(name))) || !NOT_OF_CODE.some((words) => words.test(wordsOf(name)));
  return state === "failed" && isOfCode;
}

/** Whether a pattern matches the check's name, with its workflow or without. */
function isNamed({ name }: Check, patterns: string[]): boolean {
  const options = { bash: true, dot: true, nocase: true };
  return [name, jobName(name)].some((each) => picomatch.isMatch(each, patterns, options));
}

function jobName(name: string): string {
  return name.split(" / ").at(-1) ?? name;
}
