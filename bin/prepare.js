// Builds after an install. A global install from a git URL runs this without the tools, so it fetches them first.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) {
  const install = ["ci", "--global=false", "--include=dev", "--ignore-scripts", "--prefix", "."];
  execFileSync("npm", install, { stdio: "inherit" });
}
await import("./build.js");
