// Freezes all that a release left of a project as one YAML file, and makes a project of such a file again.
//
//   files     The text of each file in the checkout and its worktrees, git's own and the loop's among them
//   indexes   What is staged in each of those, as `git ls-files --stage` prints it
//   objects   Git's objects by hash, unreachable ones too, since the loop's state names commits and trees
//   modified  When each of git's lock files was written, which tells the loop whether it is its own
//
// What depends on the machine is a {{placeholder}}.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { parse, stringify } from "yaml";
import { bootId } from "../../src/process/processes.ts";
import { REPOSITORY, writeFiles } from "../support/environment.ts";
import { newProject } from "../support/project.ts";

const LEFT_OUT = [
  // What agents were told and said, and the pages that show each run to people.
  /\/(transcript\.jsonl|stream\.jsonl|TASK-CONTEXT\.md)$/,
  /\/\.ralph\/runs\/[^/]+\/(DECISIONS\.md|RESULTS\.md|THOUGHTS\.md|metadata\.yaml)$/,
  // Git's templates and logs. Its trace describes the machine.
  /\/\.git\/(hooks\/|info\/|description$)/,
  /\/\.git\/(worktrees\/[^/]+\/)?(logs\/|COMMIT_EDITMSG$|ralph-tui-trace$)/,
  // These are binary, and have sections of their own.
  /\/\.git\/(objects\/|(worktrees\/[^/]+\/)?index$)/,
];

const SAMPLES = join(REPOSITORY, "test/upgrade/samples");
const fileOf = (name) => join(SAMPLES, `${name}.yaml`);

/** The versions that have samples. */
export const frozenReleases = () => readdirSync(SAMPLES);

/** Writes the sample `name`, such as "0.1.0/waiting". One that exists is never replaced. */
export function freeze(project, name) {
  const places = placesOf(project);
  const paths = [places.checkout, places.worktrees]
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true })
        .sort()
        .map((path) => join(folder, path)),
    )
    .filter((path) => statSync(path).isFile() && !LEFT_OUT.some((pattern) => pattern.test(path)));
  const checkouts = [project.root, ...paths.filter((path) => path.endsWith("/.git")).map(dirname)];
  const locks = paths.filter((path) => path.endsWith(".lock"));
  const hashes = project.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objecttype)");

  const sample = {
    files: tableOf(paths, (path) => readFileSync(path, "utf8")),
    indexes: tableOf(checkouts, (folder) => `${project.git("-C", folder, "ls-files", "--stage")}\n`),
    objects: Object.fromEntries(hashes.split("\n").map((line) => readObject(project, ...line.split(" ")))),
    modified: tableOf(locks, (path) => statSync(path).mtime.toISOString()),
  };
  const replacements = Object.entries({ ...places, boot: bootId() });
  const text = stringify(
    mapText(sample, (each) => replacements.reduce((text, [key, value]) => text.replaceAll(value, `{{${key}}}`), each)),
    { lineWidth: 0 },
  );
  mkdirSync(dirname(fileOf(name)), { recursive: true });
  writeFileSync(fileOf(name), `# Frozen by test/upgrade/samples.freeze.ts. Never edit it.\n${text}`, { flag: "wx" });
}

/** A project that is as the sample `name` was left, on a machine that has been restarted since. */
export function restore(name) {
  const project = newProject({ git: false });
  // Under another boot, the process ids in the sample cannot be taken for those of living processes.
  const values = { ...placesOf(project), boot: "an-earlier-boot" };
  const { files, indexes, objects, modified } = mapText(parse(readFileSync(fileOf(name), "utf8")), (text) =>
    text.replace(/\{\{(\w+)\}\}/g, (_, key) => values[key]),
  );

  for (const [path, text] of Object.entries(files)) if (!modified[path]) writeFiles("/", { [path]: text });
  for (const [hash, object] of Object.entries(objects)) writeObject(project, hash, object);
  for (const [folder, entries] of Object.entries(indexes)) {
    const script = 'cd "$1"; printf %s "$2" | git update-index --index-info; git update-index -q --refresh';
    project.sh(script, folder, entries);
  }
  // The locks come last, since they would stop git.
  for (const [path, time] of Object.entries(modified)) {
    writeFileSync(path, files[path]);
    utimesSync(path, new Date(time), new Date(time));
  }
  return project;
}

/** The folders that a sample may name. `worktrees` is where 0.1.0 puts them, and comes before `home`, which holds it. */
function placesOf({ root, env }) {
  const hash = createHash("sha256").update(root).digest("hex").slice(0, 8);
  return { checkout: root, worktrees: join(env.HOME, ".local/state/ralph-tui", `shop-${hash}`), home: env.HOME };
}

function readObject({ root, env }, hash, type) {
  return [hash, { [type]: execFileSync("git", ["cat-file", "-p", hash], { cwd: root, env, encoding: "utf8" }) }];
}

/** Writes a loose object, which spares a start of git for each. */
function writeObject(project, hash, object) {
  const [[type, text]] = Object.entries(object);
  const body = type === "tree" ? treeBytes(text) : Buffer.from(text);
  const bytes = Buffer.concat([Buffer.from(`${type} ${body.length}\0`), body]);
  if (createHash("sha1").update(bytes).digest("hex") !== hash) throw new Error(`The sample's ${hash} was changed.`);
  project.write({ [`.git/objects/${hash.slice(0, 2)}/${hash.slice(2)}`]: deflateSync(bytes) });
}

function treeBytes(listing) {
  const entries = [...listing.matchAll(/^0?(\d+) \w+ (\w+)\t(.*)$/gm)];
  return Buffer.concat(
    entries.flatMap(([, mode, hash, name]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(hash, "hex")]),
  );
}

const tableOf = (keys, read) => Object.fromEntries(keys.map((key) => [key, read(key)]));

/** Changes every key and every string in nested tables. */
function mapText(value, change) {
  if (typeof value === "string") return change(value);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [change(key), mapText(each, change)]));
}
