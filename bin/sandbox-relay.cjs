// Runs inside a sandbox. For each socket in the given folder, which is named for a port, it listens on that port of the
// private loopback and passes connections on. It closes its output once it listens.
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

// A machine may have no IPv6.
const listening = readdirSync(folder).flatMap((port) => [
  listen(port, "127.0.0.1"),
  listen(port, "::1").catch(() => {}),
]);
Promise.all(listening).then(() => {
  writeSync(1, "ready");
  closeSync(1);
  // Takes the free descriptor, or a socket would be mistaken for standard output.
  openSync("/dev/null", "w");
});
