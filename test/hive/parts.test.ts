// The parts of a hive that need no server.
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { filesIn, pack, unpack } from "../../src/hive/files.ts";
import { adopt } from "../../src/hive/loop/adopt.ts";
import { domainOf, unservedHold, workerCommand } from "../../src/hive/loop/domains.ts";
import { newTicket, Parcels, storyOf } from "../../src/hive/parcels.ts";
import { Seal } from "../../src/hive/seal.ts";
import { StreamReader, StreamWriter } from "../../src/hive/stream.ts";
import { readConfig } from "../../src/project/config.ts";
import { NO_PROGRESS } from "../../src/workflow/progress.ts";
import { read } from "../docs/pages.ts";
import { stagedStory } from "../stage/setup.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";
import { CHECKPOINT } from "../support/loop.ts";
import { parsedStory } from "../support/stories.ts";

const sealWith = (key = "k".repeat(32), name = "shop") => new Seal({ RALPH_HIVE_KEY: key }, name);

test("a sealed message opens only whole, with its key, in its hive and for its purpose", () => {
  const sealed = sealWith().close("orders", { run: "rm -rf" });
  expect(sealWith().open("orders", sealed)).toEqual({ run: "rm -rf" });
  const changed = Buffer.from(sealed, "base64");
  changed[30] ^= 1;
  const opened = [
    sealWith("x".repeat(32)).open("orders", sealed),
    sealWith(undefined, "other").open("orders", sealed),
    sealWith().open("report", sealed),
    ...[changed.toString("base64"), sealed.slice(0, 20), "", { run: "rm -rf" }].map((each) =>
      sealWith().open("orders", each),
    ),
  ];
  expect(opened.filter((each) => each !== undefined)).toEqual([]);
  expect(() => sealWith("")).toThrow(/RALPH_HIVE_KEY, is not set. Make one with `openssl/);
  expect(() => sealWith("secret")).toThrow(/fewer than 32 characters/);
});

test("a stream arrives whole and once, however it is cut, repeated and acknowledged", () => {
  const step = fc.record({ text: fc.string({ unit: "binary" }), room: fc.nat(40), isAcknowledged: fc.boolean() });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const [writer, reader, heard] = [new StreamWriter(), new StreamReader(), []];
      for (const { text, room, isAcknowledged } of steps) {
        writer.add({ entry: text });
        heard.push(...reader.read(JSON.parse(JSON.stringify(writer.excerpt(room)))));
        if (isAcknowledged) writer.acknowledge(reader.offset);
      }
      heard.push(...reader.read(writer.excerpt()));
      expect(heard).toEqual(steps.map(({ text }) => ({ entry: text })));
    }),
  );
});

test("a story's domain is its own, else the one with most of its files, else the default", () => {
  const domains = { web: ["apps/web/**"], api: ["apps/api/**"], gpu: [] };
  const of = (fields, files = []) => domainOf(parsedStory("S-001", fields), { ...NO_PROGRESS, files }, domains);
  expect(of({ domain: "gpu" }, ["apps/web/a.js"])).toBe("gpu");
  expect(of({ description: "See apps/api/a.js." })).toBe("api");
  expect(of({}, ["apps/web/a.js", "apps/api/a.js", "apps/api/b.js"])).toBe("api");
  expect(of({}, ["apps/api/a.js", "apps/web/a.js"])).toBe("web");
  expect(of({}, ["README.md"])).toBe("default");
  expect(["gpu", "default", "gup"].map((name) => unservedHold(name, domains).kind)).toEqual([
    "remote",
    "remote",
    "person",
  ]);
});

test.each([
  [["default"], "`ralph-tui worker`"],
  [["gpu"], "`ralph-tui worker --domain gpu`"],
  [["default", "gpu"], "`ralph-tui worker --domain default --domain gpu`"],
])("the advice for %j starts a worker that serves them", (domains, command) => {
  expect(workerCommand(domains)).toBe(command);
});

test.each([
  ["hive: { domains: { web: [a] } }", /name[\s\S]*Give the hive a name too/],
  ['hive: { name: "my shop" }', /letters, digits/],
  ["hive: { name: shop, lost_after: never }", /from 3s to 24h/],
  ["hive: { name: shop, remote: --upload-pack=x }", /remote's name/],
  ['hive: { name: shop, domains: { "a/b": [] } }', /letters, digits/],
  ["hive: { name: shop, domains: [web] }", /for each domain/],
])("%s is refused with the remedy", (text, remedy) => {
  const root = temporaryFolder();
  writeFiles(root, { "ralph.yaml": text });
  expect(() => readConfig(root)).toThrow(remedy);
});

test("files travel without links, within a size, and never out of their folder", () => {
  const [from, to] = [temporaryFolder(), join(temporaryFolder(), "task")];
  writeFiles(from, { "shots/a.png": "small", "huge.log": Buffer.alloc(20_000_001) });
  symlinkSync(join(from, "shots/a.png"), join(from, "link"));
  const leftOut = [];
  const files = pack(from, filesIn(from, { recursive: true }), (paths) => leftOut.push(...paths));
  unpack(to, { ...files, "../out": "" });
  expect([filesIn(to, { recursive: true }), leftOut, existsSync(join(to, "../out"))]).toEqual([
    ["shots/a.png"],
    ["huge.log"],
    false,
  ]);
});

test("a parcel waits out a remote that is down, and one that is refused or forged is no parcel", async () => {
  const { project, parts } = await stagedStory();
  const remote = join(temporaryFolder(), "remote.git");
  const route = { repository: parts.checkout.repository, remote, tokens: {}, name: "shop" };
  const parcels = new Parcels({ ...route, seal: sealWith() });
  await expect(parcels.check()).rejects.toThrow(/cannot use the remote[\s\S]*`hive.remote`/);

  const [ticket, head] = [newTicket("S-001"), project.git("rev-parse", "HEAD")];
  const patience = {
    signal: new AbortController().signal,
    warn: () => project.git("init", "--quiet", "--bare", remote),
  };
  const parcel = { content: { fault: "moonbeam" }, commits: [head, head] };
  await parcels.send(ticket, "result", parcel, patience);
  expect(await parcels.receive(ticket, "result", patience)).toEqual({ fault: "moonbeam" });
  expect(await parcels.receive(ticket, "job", patience)).toBeUndefined();
  expect(
    await new Parcels({ ...route, seal: sealWith("x".repeat(32)) }).receive(ticket, "result", patience),
  ).toBeUndefined();
  expect([await parcels.check(), storyOf(ticket)]).toMatchObject([[{ ticket }], "S-001"]);
  expect(project.git("--git-dir", remote, "log", "--all", "--patch")).not.toContain("moonbeam");
  expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");

  writeFiles(remote, { "hooks/pre-receive": "#!/bin/sh\nexit 1\n" });
  await expect(parcels.send(ticket, "job", parcel, patience)).rejects.toThrow(/refuses a push to refs\/ralph\/shop\//);
});

test("edits that conflict with a worker's are kept on a branch, and adopting twice changes nothing", async () => {
  const { project, parts, events } = await stagedStory();
  const context = await parts.workspaces.open("S-001", "implement");
  const start = await context.worktree.tip();
  project.sh(
    `git switch --quiet --detach; echo theirs > a.txt; git add a.txt; ${CHECKPOINT} Work; git tag work; git switch --quiet main`,
  );
  const work = { tip: project.git("rev-parse", "work"), fork: start, facts: [], files: { task: {}, runs: {} } };
  writeFileSync(join(context.worktree.path, "a.txt"), "mine");
  await adopt(context, start, work);
  await adopt(context, start, work);

  expect(await context.worktree.tip()).toBe(work.tip);
  const kept = events.flatMap(({ text }) => /conflict.*kept on (\S+)\.$/.exec(text)?.[1] ?? []);
  expect(kept.map((branch) => project.git("show", `${branch}:a.txt`))).toEqual(["mine"]);
});

test("Temporal's packages are optional, and the manual installs the versions that are tested", () => {
  expect(manifest).not.toHaveProperty("dependencies");
  for (const [name, version] of Object.entries(manifest.peerDependencies)) {
    expect([manifest.peerDependenciesMeta[name], manifest.devDependencies[name]]).toEqual([
      { optional: true },
      version,
    ]);
    expect(read("docs/hive.md")).toContain(`${name}@${version}`);
  }
});
