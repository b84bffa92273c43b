// GNU tools, git and pip take any unique start of a long option, so `sed --in` edits in place.
import { list, rowOf } from "./options.ts";

const TRANSFER = "--target-directory --no-target-directory --suffix";
const INSTALL = "--user --target --root --prefix --index-url --extra-index-url --break-system-packages --pre";

/** The long options that change a decision. One that is the start of another is listed too, to stay as it is. */
const LONG_OPTIONS: Record<string, string> = {
  sed: "--in-place --expression --file",
  awk: "--include --source --file",
  sort: "--output --temporary-directory --compress-program",
  grep: "--regexp --file --exclude --exclude-from",
  diff: "--from-file --to-file",
  cp: `${TRANSFER} --symbolic-link --link --parents`,
  ln: `${TRANSFER} --symbolic --relative`,
  mv: TRANSFER,
  chmod: "--recursive",
  mktemp: "--tmpdir",
  date: "--set",
  make: "--directory --file --makefile --eval",
  wget: "--output-document --output-file --directory-prefix --post-file --body-file --input-file --execute --config",
  pip: INSTALL,
  "git apply": "--apply",
  "git branch": "--delete --move --copy --force --set-upstream-to --unset-upstream --edit-description",
  "git checkout": "--orphan --detach --track",
  "git config": "--unset --unset-all --add --edit --remove-section",
  "git grep": "--open-files-in-pager",
  "git reset": "--hard --merge --keep",
  "git restore": "--source",
  "git symbolic-ref": "--delete",
  "git tag": "--delete --force",
};

const SAME_AS: Record<string, string> = { gsed: "sed", gawk: "awk", gmake: "make" };

/** Writes out the abbreviated long options of a known program. */
export function expandOptionsOf(program: string, args: string[]): string[] {
  return expandOptions(args, rowOf(LONG_OPTIONS, rowOf(SAME_AS, program) ?? program) ?? "");
}

/** Writes out each argument before `--` that abbreviates one of `longOptions`. */
export function expandOptions(args: string[], longOptions: string): string[] {
  const names = list(longOptions);
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const whole = (start: string) => (names.includes(start) ? start : names.find((name) => name.startsWith(start)));
  return args.map((arg, at) => (at < end ? arg.replace(/^--[\w-]+(?==|$)/, (start) => whole(start) ?? start) : arg));
}
