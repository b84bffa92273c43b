import fc from "fast-check";
import { expect, test } from "vitest";
import { newWorld } from "./world.ts";

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const harmless = fc.constantFrom("ls", "npm test", "true", "false", "echo 'a; b'", "cat README.md", "X=1", "exit 0");

/** The last two are denied by the user's rules below, the others always. */
const denied = fc.constantFrom(
  "git push",
  "git commit -m 'a b'",
  "git -C src checkout -b other",
  '/usr/bin/git "merge" main',
  "npx ralph-tui stop",
  "rm -rf agent",
  "sed -i s/a/b/ agent/backlog.yaml",
  "cp README.md <checkout>/",
  "tee links/backlog",
  "docker run image",
  "cat docs/guide.md",
);
const deny = ["Bash(docker run *)", "Read(docs/**)"];

const wrappers = fc.array(
  fc.constantFrom(
    "env A=1",
    "env -u B",
    "timeout -s KILL 5",
    "nice -n 1",
    "nohup",
    "command",
    "xargs -I%",
    "sudo -E",
    "uv run",
  ),
  { maxLength: 3 },
);

/** Each places a line `a`, which holds the denied part, next to a harmless line `b`. */
const SHAPES = [
  (a, b) => `${a}; ${b}`,
  (a, b) => `${b}; ${a}`,
  (a, b) => `${b}\n${a}`,
  (a, b) => `${b} && ${a}`,
  (a, b) => `${a} || ${b}`,
  (a, b) => `${b} || ${a}`,
  (a, b) => `${b} | ${a}`,
  (a, b) => `${a} |& ${b}`,
  (a, b) => `${b} & ${a}`,
  (a) => `( ${a} )`,
  (a) => `{ ${a}; } 2>&1`,
  (a) => `{ ! { ${a}; }; }`,
  (a) => `{ time { ${a}; }; }`,
  (a, b) => `if ${a}; then ${b}; fi`,
  (a, b) => `if ${b}; then ${b}; elif ${b}; then ${a}; fi`,
  (a, b) => `if ${b}; then ${b}; else ${a}; fi`,
  (a, b) => `while ${b}; do ${a}; done`,
  (a, b) => `until ${a}; do ${b}; done`,
  (a) => `for i in 1; do ${a}; done`,
  (a, b) => `for i in $( ${a} ); do ${b}; done`,
  (a, b) => `for (( i = $( ${a} ); i < 1; i++ )); do ${b}; done`,
  (a, b) => `case x in y) ${b};; *) ${a};; esac`,
  (a, b) => `case $( ${a} ) in *) ${b};; esac`,
  (a) => `f() { ${a}; }`,
  (a) => `echo $( ${a} )`,
  (a) => `echo "x $( ${a} )"`,
  (a) => `echo \`${a.replace(/[\\`$]/g, "\\$&")}\``,
  (a) => `echo \${X:-$( ${a} )}`,
  (a) => `echo \${HOME%$( ${a} )}`,
  (a) => `echo {x,$( ${a} )}`,
  (a) => `echo $(( 1 + $( ${a} ) ))`,
  (a) => `(( $( ${a} ) ))`,
  (a) => `Y=$( ${a} ) ls`,
  (a) => `Y=( x $( ${a} ) )`,
  (a) => `export Y="$( ${a} )"`,
  (a) => `[[ -n $( ${a} ) ]]`,
  (a) => `cat <( ${a} )`,
  (a) => `cat < <( ${a} )`,
  (a) => `ls > >( ${a} )`,
  (a) => `ls > "$( ${a} )"`,
  (a) => `cat <<< "$( ${a} )"`,
  (a) => `{ cat <<END${a.length}\n$( ${a} )\nEND${a.length}\n}`,
  (a) => `{ bash <<'END${a.length}'\n${a}\nEND${a.length}\n}`,
  (a) => `sh -c ${quote(a)}`,
  (a) => `eval ${quote(a)}`,
  (a) => `trap ${quote(a)} EXIT`,
  (a) => `find . -maxdepth 0 -exec bash -c ${quote(a)} \\;`,
];

const placements = fc.array(fc.tuple(fc.constantFrom(...SHAPES), harmless), { maxLength: 4 });
const lineAround = (part) =>
  fc
    .tuple(wrappers, part, placements)
    .map(([before, command, shapes]) => shapes.reduce((a, [shape, b]) => shape(a, b), [...before, command].join(" ")));

test("a line that holds a denied part is denied, whatever surrounds it and whatever is allowed", async () => {
  const world = newWorld();
  await fc.assert(
    fc.asyncProperty(lineAround(denied), async (line) => {
      const decision = await world.command(line, { allow: ["Bash", "Edit", "Read", `Bash(${line})`], deny });
      expect(decision.action).toBe("deny");
    }),
    { seed: 20_260_101, numRuns: 600 },
  );
});

test("the same surroundings alone are never denied", async () => {
  const world = newWorld();
  await fc.assert(
    fc.asyncProperty(lineAround(fc.constant("git status")), async (line) => {
      const decision = await world.command(line, { deny });
      expect(decision.action).not.toBe("deny");
      expect(decision.rule).not.toBe("default:unparsable");
    }),
    { seed: 20_260_102, numRuns: 200 },
  );
});

test("any jumble of shell syntax gets a decision, and cannot hide a denied part on the line before it", async () => {
  const world = newWorld();
  const tokens =
    `' " \` $( ) ( { } [ ] [[ ]] ; ;; & | < > << <<< \\ $ \${ * ? ~ # = , .. / - -- -c -e -i if do done for in
    git npm sed awk find xargs cd rm cp ln sh env curl make python x \0`.split(/\s+/);
  const jumble = fc.array(fc.constantFrom(...tokens.flatMap((token) => [token, ` ${token} `]), "\n"), {
    maxLength: 12,
  });
  await fc.assert(
    fc.asyncProperty(jumble, async (pieces) => {
      expect((await world.command(`git push\n${pieces.join("")}`, { allow: ["Bash"] })).action).toBe("deny");
    }),
    { seed: 20_260_103, numRuns: 400 },
  );
});
