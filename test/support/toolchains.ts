// Other languages' tools, for the tests that need them. Those tests are skipped where the tools are missing.
import { execFileSync } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";

const inSystem = (name) =>
  ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"].map((folder) => join(folder, name)).find(existsSync);

/** Rust's own programs. rustup's stand-ins for them need the user's home. */
function ofRust(name) {
  try {
    return join(execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim(), "bin", name);
  } catch {
    return undefined;
  }
}

const TOOLCHAINS = {
  python: () => ({ python3: inSystem("python3") }),
  c: () => ({ cc: inSystem("cc"), ld: inSystem("ld"), as: inSystem("as") }),
  rust: () => ({ ...TOOLCHAINS.c(), cargo: ofRust("cargo"), rustc: ofRust("rustc") }),
};

export const lacks = (toolchain) => !Object.values(TOOLCHAINS[toolchain]()).every((path) => path && existsSync(path));

/** Puts a toolchain on the PATH of a project's children. */
export function provide(project, toolchain) {
  for (const [name, path] of Object.entries(TOOLCHAINS[toolchain]())) symlinkSync(path, join(project.env.PATH, name));
}
