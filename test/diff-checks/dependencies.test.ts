import { expect, it } from "vitest";
import { examine } from "./examine.ts";

const warningsOf = async (before, edits) => (await examine(before, edits, { isConfined: true })).warnings;

it.each([
  [
    "web/package.json",
    '{"dependencies":{"a":"1"}}',
    '{"dependencies":{"a":"2"},"devDependencies":{"@x/b":"1"}}',
    "@x/b",
  ],
  [
    "Cargo.toml",
    '[dependencies]\na = "1"\n',
    '[dependencies]\na = "2"\nb.workspace = true\n[dev-dependencies.c]\nversion = "1"\n',
    "b, c",
  ],
  [
    "pyproject.toml",
    '[project]\ndependencies = ["a"]\n',
    '[project]\nkeywords = ["k"]\ndependencies = [\n  "a[x]>=2",\n  "b; os_name == \'nt\'",\n]\n[dependency-groups]\ndev = ["c"]\n',
    "b, c",
  ],
  ["requirements-dev.txt", "a==1\n", "# note\n-r base.txt\na==2\nb>=1\n", "b"],
  [
    "go.mod",
    "module m\ngo 1.22\n",
    "module m\ngo 1.23\nrequire (\n\tx.test/b v1.0.0\n\tx.test/c v1.0.0 // indirect\n)\n",
    "x.test/b",
  ],
  ["Gemfile", 'gem "a"\n', "gem \"a\"\ngem 'b', '~> 1'\n", "b"],
  ["build.gradle.kts", "", 'dependencies {\n  implementation("org.x:b:1.0")\n}\n', "org.x:b"],
])(
  "new dependencies in %s are pointed out, and a new version of an old one is not",
  async (path, before, after, names) => {
    const about = (warnings) => warnings.filter((warning) => warning.includes("dependencies:"));
    expect(about(await warningsOf({ [path]: before }, { [path]: after }))).toEqual([
      `${path} has new dependencies: ${names}.`,
    ]);
    expect(about(await warningsOf({ [path]: after }, { [path]: before }))).toEqual([]);
  },
);
