// How each language's test frameworks declare a test, and how they keep one from counting.

export type Effect = "skipped" | "focused" | "expected to fail";

export interface Mark {
  effect: Effect;
  /** Matches a line that has the mark. */
  pattern: RegExp;
  /** The neighbouring line that tells which test is meant: 1 for an annotation, -1 for a call in a test's body. */
  beside?: 1 | -1;
}

export interface Language {
  files: RegExp;
  /** Its tests may be in any source file. */
  inline?: boolean;
  comments: RegExp;
  /** Patterns that match a test's declaration. Each has a group `name`. */
  cases: RegExp[];
  marks: Mark[];
}

const SLASH_COMMENTS = /^[ \t]*(?:\/\/(?!go:build).*|\/\*[\s\S]*?\*\/)/gm;

/** A call such as `test.concurrent.skip(…)`, where a statement can start. */
function modifier(names: string): RegExp {
  return new RegExp(String.raw`(?:^|[{;]|=>)\s*(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.(?:${names})\b`);
}

/** An option such as `test("…", { skip: true }, …)`. */
function option(names: string): RegExp {
  return new RegExp(String.raw`\b(?:it|test|describe|suite)\(.*["'\x60],\s*\{[^{}]*\b(?:${names}):(?!\s*false)`);
}

export const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    comments: SLASH_COMMENTS,
    cases: [
      /(?<![\w.$])(?:[xf]?it|x?test|specify)(?:\.(?!describe|step)\w+)*\(\s*(?<quote>["'`])(?<name>(?:\\.|[^\\\n])*?)\k<quote>/g,
      /(?<![\w.$])(?:it|test)(?:\.\w+)*\.(?:each|for|skipIf|runIf)\b[\s\S]{0,5000}?[)`]\(\s*(?<quote>["'`])(?<name>(?:\\.|[^\\\n])*?)\k<quote>/g,
    ],
    marks: [
      { effect: "skipped", pattern: modifier("skip|skipIf|runIf|todo|fixme") },
      { effect: "skipped", pattern: option("skip|todo") },
      { effect: "skipped", pattern: /^\s*x(?:it|test|describe|context|specify)[.(]/ },
      { effect: "skipped", pattern: /\b(?:this|t|ctx|context)\.(?:skip|todo)\(/, beside: -1 },
      { effect: "focused", pattern: modifier("only") },
      { effect: "focused", pattern: option("only") },
      { effect: "focused", pattern: /^\s*f(?:it|describe)\(\s*["'`]/ },
      { effect: "expected to fail", pattern: modifier("fail|fails|failing") },
      { effect: "expected to fail", pattern: option("fails|expectFailure") },
    ],
  },
  {
    files: /\.py$/,
    comments: /^[ \t]*#.*|("""|''')[\s\S]*?\1/gm,
    cases: [/^[ \t]*(?:async )?def (?<name>test\w*)/gm],
    marks: [
      { effect: "skipped", pattern: /\bmark\.skip(?:if)?\b|@(?:unittest\.)?skip(?:If|Unless)?\b/, beside: 1 },
      { effect: "skipped", pattern: /\bpytest\.(?:skip|importorskip)\(|\.skipTest\(|raise [\w.]*SkipTest/, beside: -1 },
      { effect: "skipped", pattern: /\b__test__ = False|^collect_ignore/ },
      { effect: "expected to fail", pattern: /\b(?:mark|pytest)\.xfail\b|@(?:unittest\.)?expectedFailure/, beside: 1 },
    ],
  },
  {
    files: /\.go$/,
    comments: SLASH_COMMENTS,
    cases: [/^func (?:\([^)]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)\(/gm, /\b(?:t\.Run|[FPX]?It)\("(?<name>[^"\n]*)"/g],
    marks: [
      { effect: "skipped", pattern: /\b(?:t|b|f|tb|T\(\))\.Skip(?:f|Now)?\(/, beside: -1 },
      { effect: "skipped", pattern: /^\/\/go:build\b|^\s*[PX](?:It|Describe|Context|When|Entry)\(/ },
      { effect: "focused", pattern: /^\s*F(?:It|Describe|Context|When|Entry)\(/ },
    ],
  },
  {
    files: /\.rs$/,
    inline: true,
    comments: SLASH_COMMENTS,
    cases: [/#\[(?:\w+::)*(?:rs)?test\b[\s\S]{0,1000}?\bfn (?<name>\w+)/g],
    marks: [
      { effect: "skipped", pattern: /#\[(?:cfg_attr\(.*)?ignore\b/, beside: 1 },
      { effect: "expected to fail", pattern: /#\[should_panic\b/, beside: 1 },
    ],
  },
  {
    files: /\.(?:java|kt)$/,
    comments: SLASH_COMMENTS,
    cases: [/@(?:Parameterized|Repeated)?Test\b[\s\S]{0,1000}?\b(?:void|fun) (?<name>\w+|`[^`\n]+`)/g],
    marks: [
      { effect: "skipped", pattern: /@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|@Test\(.*enabled\s*=\s*false/, beside: 1 },
      { effect: "skipped", pattern: /\bassume(?:True|False|That)\(/, beside: -1 },
    ],
  },
  {
    files: /\.rb$/,
    comments: /^[ \t]*#.*|^=begin[\s\S]*?^=end/gm,
    cases: [
      /^[ \t]*(?:[xf]?(?:it|specify|scenario)|test)[ (](?<quote>["'])(?<name>.*?)\k<quote>/gm,
      /^[ \t]*def (?<name>test_\w+)/gm,
    ],
    marks: [
      { effect: "skipped", pattern: /^\s*x(?:it|specify|scenario|describe|context)\b|["'], (?::skip\b|skip:)/ },
      { effect: "skipped", pattern: /^\s*skip\b(?!\s*=)/, beside: -1 },
      {
        effect: "focused",
        pattern: /^\s*f(?:it|specify|scenario|describe|context)[ (]["'A-Z]|, (?::focus\b|focus: true)/,
      },
      { effect: "expected to fail", pattern: /^\s*pending\b(?!\s*[=.])/, beside: -1 },
    ],
  },
];
