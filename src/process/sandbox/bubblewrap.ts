// Confines a command on Linux, in namespaces of its own for users, mounts, processes and the network.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { isInside, packageFile } from "../../base/files.ts";
import { quoted } from "../quoted.ts";
import { accessRules, type Confiner, type Layout, outermostFirst, SOCKETS_OF_SERVICES } from "./confiner.ts";

const ISOLATION = [
  ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-net"],
  // Root would otherwise keep the right to undo the mounts.
  ...["--cap-drop", "ALL"],
  ...["--new-session", "--die-with-parent"],
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/var/tmp"],
];

const RELAY = "/run/ralph-tui/relay.cjs";
const OUR_SOCKETS = "/run/ralph-tui/sockets";

/**
 * Starts the relay beside the command. The substitution ends when the relay closes its outputs, once it listens. It must
 * share none with the command: Node would make that non-blocking, and a program that prints a lot would then fail.
 */
const AFTER_RELAY = `said=$(/usr/bin/env -i "$0" ${RELAY} ${OUR_SOCKETS} </dev/null 2>&1 &)
case $said in *ready) exec "$@" ;; esac
echo "The sandbox's network did not start: $said" >&2; exit 1`;

const FLAGS = { hidden: "--tmpfs", readable: "--ro-bind-try", writable: "--bind" };

interface Mount {
  path: string;
  /** The arguments before the path, quoted for bash. */
  words: string[];
}

/** `overlays` takes bubblewrap 0.11, and a file system that can hold one. Without, a cache starts empty. */
export function bubblewrap(executable: string, { overlays }: { overlays: boolean }): Confiner {
  return {
    name: "bubblewrap",
    isolates: true,
    warmsCaches: overlays,
    script(layout) {
      const { caches, folder, ports } = layout;
      for (const { changes } of caches) mkdirSync(changes, { recursive: true });
      // Mounting an overlay empties its work folder, so commands that run at once must not share one.
      const work = caches.map((_, index) => `${quoted(join(folder, "work"))}/$$/${index}`);
      const cacheMounts = caches.map(({ path, changes }, index) => ({
        path,
        words: overlays
          ? ["--overlay-src", quoted(path), "--overlay", quoted(changes), work[index] ?? ""]
          : ["--bind", quoted(changes)],
      }));
      const mounts = outermostFirst(withPinnedParents([...mountsOf(layout), ...cacheMounts]));
      // Without this, a write into a hidden folder would succeed and then vanish.
      const sealed = mounts.filter(
        (mount) => mount.words[0] === FLAGS.hidden && mounts.findLast(({ path }) => path === mount.path) === mount,
      );
      const words = [
        quoted(executable),
        ...ISOLATION,
        ...mounts.flatMap(({ words, path }) => [...words, quoted(path)]),
        ...sealed.flatMap(({ path }) => ["--remount-ro", quoted(path)]),
        "--",
        ...(ports.length > 0 ? ["/bin/sh", "-c", AFTER_RELAY, process.execPath].map(quoted) : []),
      ];
      return [
        ...(overlays && caches.length > 0 ? [`command -p mkdir -p ${work.join(" ")}`] : []),
        `exec ${words.join(" ")} "$@"`,
      ];
    },
  };
}

function mountsOf(layout: Layout): Mount[] {
  const { folder, tmp, git, ports } = layout;
  const from = (flag: string, source: string, path: string) => ({ path, words: [flag, quoted(source)] });
  const relay = [
    from("--ro-bind", packageFile("bin", "sandbox-relay.cjs"), RELAY),
    from("--ro-bind", join(folder, "sockets"), OUR_SOCKETS),
  ];
  return [
    hiding(SOCKETS_OF_SERVICES),
    ...accessRules(layout).map(({ path, access }) =>
      access === "hidden" ? hiding(path) : from(FLAGS[access], path, path),
    ),
    from("--bind", tmp, "/tmp"),
    ...(git ? [from("--ro-bind", git.privateLink, git.link)] : []),
    ...(ports.length > 0 ? relay : []),
  ];
}

function hiding(path: string): Mount {
  return { path, words: [FLAGS.hidden] };
}

/**
 * Makes a mount of each folder in `/tmp` that has mounts below it, since a mount cannot be replaced. One command could
 * otherwise put a link there, which bubblewrap before 0.12 would follow out of the sandbox when it starts the next.
 */
function withPinnedParents(mounts: Mount[]): Mount[] {
  const parents = mounts.flatMap(({ path }) => (isInside("/tmp", path) && /^\/tmp\/[^/]+(?=\/)/.exec(path)?.[0]) || []);
  return [...[...new Set(parents)].map(hiding), ...mounts];
}
