// Runs the built program for one command after another, each with its own arguments, folder and environment.
// warm.ts starts it, and says why.
import { launch } from "../../bin/launch.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
/** The timers that serve the whole process: the product's clock, and undici's. */
const LASTING = ["awakeMs", "onTick"];
const boundary = `\0${process.argv[2]}`;

/** A timer that does not keep a process alive would have died with it, and must not fire during the next command. */
const timers = [];
for (const name of ["setTimeout", "setInterval"]) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(set, _this, args) {
      const timer = set(...args);
      if (!LASTING.includes(args[0].name)) timers.push(timer);
      return timer;
    },
  });
}

const { main } = await launch(new URL("../../dist/main.js", import.meta.url), "loop");

process.once("message", serve);

/** While a command runs nothing listens for messages, so the command alone keeps this process alive. */
async function serve(command) {
  process.exitCode = undefined;
  if (command.args) await run(command);
  for (const stream of [process.stdout, process.stderr]) stream.write(boundary);
  process.send({ exitCode: process.exitCode ?? 0 }, () => {});
  process.once("message", serve);
}

/** Ends when a process of the command's own would have: once it has left nothing to wait for. */
async function run({ args, cwd, env }) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv.splice(2, Infinity, ...args);

  await main();
  // The product sees its last children off at the first of these.
  do await new Promise((resolve) => process.once("beforeExit", resolve));
  while (process.getActiveResourcesInfo().includes("ProcessWrap"));

  for (const timer of timers.splice(0)) clearTimeout(timer);
  for (const name of SIGNALS) process.removeAllListeners(name);
  process.chdir("/");
}
