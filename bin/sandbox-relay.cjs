// Runs inside a sandbox. For each socket in the given folder, which is named for a port, it listens on that port of the
// private loopback and passes connections on. A socket named in-PORT leads the other way, to a server on that port.
// It closes its outputs once it listens.
const { closeSync, openSync, readdirSync, writeSync } = require("node:fs");
const { connect, createServer } = require("node:net");

const folder = process.argv[2];
// So that a script which ends every `node` leaves this one alone.
process.title = "sandbox-relay";

function listen(port, host) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
    const outer = connect({ path: `${folder}/${port}`, allowHalfOpen: true });
    inner.on("error", () => outer.destroy()).pipe(outer);
    outer.on("error", () => inner.destroy()).pipe(inner);
  });
  return new Promise((resolve, reject) => server.on("error", reject).listen(Number(port), host, resolve));
}

const LOOPBACK = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

/** Keeps one connection outwards ready. Its first byte says that a client has come, and is not the client's. */
function offer(name) {
  const outer = connect({ path: `${folder}/${name}`, allowHalfOpen: true }).on("error", () => outer.destroy());
  outer.once("data", (first) => {
    offer(name);
    const lookup = (_host, _options, found) => process.nextTick(found, null, LOOPBACK);
    const port = Number(name.slice("in-".length));
    const inner = connect({ host: "loopback", port, lookup, autoSelectFamily: true, allowHalfOpen: true });
    inner.write(first.subarray(1));
    inner.on("error", () => outer.destroy()).pipe(outer);
    outer.on("close", () => inner.destroySoon()).pipe(inner);
  });
}

const names = readdirSync(folder);
const isWayIn = (name) => name.startsWith("in-");
names.filter(isWayIn).forEach(offer);

// A machine may have no IPv6.
const listening = names
  .filter((name) => !isWayIn(name))
  .flatMap((port) => [listen(port, "127.0.0.1"), listen(port, "::1").catch(() => {})]);
Promise.all(listening).then(() => {
  writeSync(1, "ready");
  for (const output of [1, 2]) {
    closeSync(output);
    // Takes the free descriptor, or a socket would be mistaken for that output.
    openSync("/dev/null", "w");
  }
});
