// Puts /proc out of this process's reach, as on a Mac. `ps` and `lsof` can still read it.
const fs = require("node:fs");

const elsewhere = (path) => (/^\/proc(\/|$)/.test(path) ? `/no${path}` : path);

for (const calls of [fs, fs.promises]) {
  for (const name of Object.keys(calls).filter((each) => /^(access|exists|l?stat|open|read[Fdl])/.test(each))) {
    const real = calls[name];
    calls[name] = Object.assign(
      (path, ...rest) => real(typeof path === "string" ? elsewhere(path) : path, ...rest),
      real,
    );
  }
}
require("node:module").syncBuiltinESMExports();
