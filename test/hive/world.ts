// A real Temporal server on loopback, a project with a remote, and workers in clones of it.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { cleanEnvironment, EXECUTABLE, NODE_FLAGS, REPOSITORY, temporaryFolder } from "../support/environment.ts";
import { TEMPORAL } from "../support/programs.ts";
import { newProject } from "../support/project.ts";

export const HAS_TEMPORAL = TEMPORAL !== undefined && existsSync(TEMPORAL);
export const KEY = "a-hive-key-for-tests-0123456789abcdef";

const found = (name) => ["/usr/bin", "/usr/sbin", "/bin", "/sbin"].map((each) => join(each, name)).find(existsSync);
/** Runs the command that follows with a loopback of its own as its only network. */
const ISOLATE = [
  found("unshare"),
  "--map-root-user",
  "--net",
  "/bin/sh",
  "-c",
  `${found("ip")} link set lo up && exec "$@"`,
  "sh",
];
export const HAS_NAMESPACES =
  Boolean(ISOLATE[0]) && spawnSync(ISOLATE[0], [...ISOLATE.slice(1), "/bin/true"], { env: {} }).status === 0;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts `temporal server start-dev`. Its database outlasts `kill`, and `remove` ends it for good. */
export async function temporalServer(flags = []) {
  const folder = mkdtempSync(join(tmpdir(), "ralph-temporal-"));
  const port = await freePort();
  let child;
  const server = {
    port,
    address: `127.0.0.1:${port}`,
    async start() {
      const where = ["--ip", "127.0.0.1", "--port", String(port), "--db-filename", join(folder, "hive.db")];
      const args = ["server", "start-dev", "--headless", ...where, "--sqlite-pragma", "journal_mode=WAL", ...flags];
      child = spawn(TEMPORAL, args, { env: { HOME: folder }, stdio: ["ignore", "pipe", "ignore"] });
      // It prints its addresses once it serves.
      await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
      expect(child.exitCode, "Temporal's server has exited").toBeNull();
    },
    signal: (name) => child.kill(name),
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    /** All that the server has on disk. */
    stored: () =>
      readdirSync(folder)
        .flatMap((name) => (name.startsWith("hive.db") ? readFileSync(join(folder, name), "latin1") : []))
        .join(""),
    async remove() {
      await server.kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

let hives = 0;

/** A project in a hive of its own. `hive` is that section of ralph.yaml. The loop's machine has no model credentials. */
export function newHive(server, { hive = {}, config = {}, ...options } = {}) {
  const name = `shop-${++hives}`;
  const project = newProject({ ...options, config: { ...config, hive: { name, ...hive } } });
  const remote = join(temporaryFolder(), "remote.git");
  project.sh('git clone --quiet --bare . "$1"; git remote add origin "$1"', remote);
  const access = { TEMPORAL_ADDRESS: server.address, RALPH_HIVE_KEY: KEY };
  Object.assign(project.env, access, { ANTHROPIC_API_KEY: undefined });

  /** Makes a machine with a clone. Each `start` runs `ralph-tui worker` there. */
  function machine(workerName, model, { args = [], env: extra = {}, isolated = false } = {}) {
    const env = { ...cleanEnvironment(), ...access, ANTHROPIC_BASE_URL: model.url, ...extra };
    const root = join(env.HOME, "clone");
    const git = (...words) => execFileSync("git", words, { cwd: root, env, encoding: "utf8" }).trim();
    execFileSync("git", ["clone", "--quiet", remote, root], { env });
    const cable = isolated ? cableTo([server.port, Number(new URL(model.url).port)]) : undefined;
    const node = [
      process.execPath,
      ...NODE_FLAGS,
      ...(cable ? ["--require", join(REPOSITORY, "test/hive/cable.cjs")] : []),
    ];
    const [program, ...words] = [
      ...(cable ? ISOLATE : []),
      ...node,
      EXECUTABLE,
      "worker",
      "--name",
      workerName,
      ...args,
    ];
    const worker = {
      root,
      env,
      git,
      cable,
      output: "",
      process: undefined,
      start() {
        worker.output = "";
        const options = { cwd: root, env: { ...env, ...cable?.env }, extendEnv: false, all: true, reject: false };
        worker.process = execa(program, words, { ...options, stdin: "ignore" });
        worker.process.all.on("data", (text) => (worker.output += text));
        return worker;
      },
      joined: () => expect.poll(() => worker.output).toContain("has joined"),
      async kill() {
        worker.process.kill("SIGKILL");
        await worker.process;
      },
    };
    onTestFinished(worker.kill);
    return worker.start();
  }

  const parcels = () =>
    project.git("ls-remote", "--refs", "origin", "refs/ralph/*").match(/\S+\/(job|result)$/gm) ?? [];
  return { name, project, remote, machine, parcels };
}

/** Leads a network namespace's loopback ports to ours, through sockets in a folder. cable.cjs is the other end. */
function cableTo(ports) {
  const folder = temporaryFolder();
  const open = new Set();
  let isCut = false;
  for (const port of ports) {
    const server = createServer((inner) => {
      if (isCut) return inner.destroy();
      const outer = connect(port, "127.0.0.1");
      open.add(inner);
      for (const [from, to] of [
        [inner, outer],
        [outer, inner],
      ])
        from
          .on("error", () => {})
          .on("close", () => open.delete(inner) && to.destroy())
          .pipe(to);
    }).listen(join(folder, String(port)));
    onTestFinished(() => void server.close());
  }
  return {
    env: { CABLE_FOLDER: folder },
    cut() {
      isCut = true;
      for (const socket of open) socket.destroy();
    },
    mend() {
      isCut = false;
    },
  };
}
