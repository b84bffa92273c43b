// Notices a repository's own way with commit messages and its changelog, for `init` to write down.

import { folderAt } from "../folder.ts";
import { foldersDownTo } from "../project.ts";

/** A setting, and why it suits the project. */
export interface Custom<Value> {
  value: Value;
  reason: string;
}

/** The tools that read Conventional Commits, as their files and as other files name them. */
const LINTER_FILE =
  /^(\.commitlintrc|commitlint\.config\.|cog\.toml|\.releaserc|release-please-config\.json|\.?cz\.(toml|json|yaml)|\.versionrc)/;
const LINTER_NAMED = /commitlint|conventional-pre-commit|commitizen|semantic-release/;
const NAME_LINTERS = ["package.json", ".pre-commit-config.yaml", "pyproject.toml", "lefthook.yml"];

const GENERATOR_FILE =
  /^(\.changeset|\.changie\.yaml|cliff\.toml|cog\.toml|release-please-config\.json|\.releaserc.*|\.versionrc.*|towncrier\.toml|changelog\.d|newsfragments)$/;
const CHANGELOG = /^(changelog|changes|history|news|release[-_]?notes)(\.(md|rst|txt|adoc))?$/i;

/** Returns the `commit_message` for a repository that wants Conventional Commits. */
export function commitMessageFor(root: string): Custom<string> | undefined {
  const sign = foldersDownTo(root)
    .map((path) => folderAt(path))
    .map(
      (folder) =>
        folder.names.find((name) => LINTER_FILE.test(name)) ??
        NAME_LINTERS.find((name) => LINTER_NAMED.test(folder.read(name))),
    )
    .find(Boolean);
  return sign ? { value: "{type}: {title.lower}", reason: `${sign} calls for Conventional Commits` } : undefined;
}

/** Returns the `changelog` for a project whose own has another name, or takes no entries between releases. */
export function changelogFor(root: string): Custom<string | false> | undefined {
  const folder = folderAt(root);
  const name = folder.has("CHANGELOG.md")
    ? "CHANGELOG.md"
    : folder.names.find((each) => CHANGELOG.test(each) && folder.read(each));
  const text = name ? folder.read(name) : "";
  const generator = foldersDownTo(root)
    .flatMap((path) => folderAt(path).names)
    .find((each) => GENERATOR_FILE.test(each));
  if (generator) return { value: false, reason: `${generator} shows that a tool writes it` };
  if (!name) return undefined;
  if (!name.endsWith(".md")) return { value: false, reason: `${name} is not Markdown` };
  if (/^#* *\[?v?\d+\.\d|^#.*\d+\.\d/m.test(text) && !/^#* *\[?unreleased\b|^### [A-Z]+-\d+: /im.test(text))
    return { value: false, reason: `${name} has no section for unreleased changes` };
  return name === "CHANGELOG.md" ? undefined : { value: name, reason: "it is the project's own" };
}
