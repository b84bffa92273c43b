// Runs before a worker in a network namespace of its own, and passes its loopback ports on to the test's sockets.
const { readdirSync } = require("node:fs");
const { connect, createServer } = require("node:net");
const { join } = require("node:path");

const folder = process.env.CABLE_FOLDER;
for (const port of readdirSync(folder)) {
  const server = createServer((inner) => {
    const outer = connect(join(folder, port));
    for (const [from, to] of [
      [inner, outer],
      [outer, inner],
    ])
      from
        .unref()
        .on("error", () => {})
        .on("close", () => to.destroy())
        .pipe(to);
  });
  server.listen(Number(port), "127.0.0.1").unref();
}
