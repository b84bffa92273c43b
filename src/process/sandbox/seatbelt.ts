// Confines a command on macOS, with a Seatbelt profile. That filters paths and connections, but has no namespaces.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quoted } from "../quoted.ts";
import { accessRules, type Confiner, type Layout, outermostFirst } from "./confiner.ts";

/** What compilers and runtimes ask of the system. The keychain, the pasteboard and the launching of apps are not here. */
const SERVICES = [
  "com.apple.FSEvents",
  "com.apple.bsd.dirhelper",
  "com.apple.cfprefsd.agent",
  "com.apple.cfprefsd.daemon",
  "com.apple.fonts",
  "com.apple.logd",
  "com.apple.system.logger",
  "com.apple.system.notification_center",
  "com.apple.system.opendirectoryd.libinfo",
  "com.apple.system.opendirectoryd.membership",
  "com.apple.trustd.agent",
];

const BASICS = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork)",
  "(allow signal (target same-sandbox))",
  "(allow process-info* (target same-sandbox))",
  "(allow sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read system-socket)",
  `(allow mach-lookup ${SERVICES.map((name) => `(global-name "${name}")`).join(" ")})`,
  "(allow file-read*)",
  '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|dtracehelper|fd/[0-9]+)$"))',
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

/** `mktemp` and `xcrun` use the user's temporary folder whatever TMPDIR says. */
const SYSTEM_TEMPORARY = '(regex #"^/private/var/folders/[^/]+/[^/]+/T/(tmp\\.|xcrun_db)")';

const READING = "file-read-data file-read-xattr";
const RULES = {
  // Names can still be looked up, or no path below a hidden folder could be resolved.
  hidden: (filter: string) => [`(deny ${READING} file-write* ${filter})`],
  readable: (filter: string) => [`(allow ${READING} ${filter})`, `(deny file-write* ${filter})`],
  writable: (filter: string) => [`(allow ${READING} file-write* ${filter})`],
};

export function seatbelt(executable: string): Confiner {
  return {
    name: "sandbox-exec",
    isolates: false,
    warmsCaches: false,
    script(layout) {
      const file = join(layout.folder, "profile.sb");
      writeFileSync(file, profileOf(layout));
      return [`exec ${quoted(executable)} -f ${quoted(file)} "$@"`];
    },
  };
}

/** Returns the profile for a layout. In a profile, the last rule that matches decides. */
export function profileOf(layout: Layout): string {
  const rules = outermostFirst(accessRules(layout));
  const own = layout.writable.map((path) => `(subpath ${text(path)})`).join(" ");
  return [
    ...BASICS,
    ...rules.flatMap(({ path, access }) => RULES[access](`(subpath ${text(path)})`)),
    ...RULES.writable(SYSTEM_TEMPORARY),
    `(allow network-bind network-inbound network-outbound ${own})`,
    ...(layout.git ? gitRules(layout.git) : []),
    "",
  ].join("\n");
}

/** Nothing can stand in for the real repository here, so `git add` gets the worktree's index and the loose objects. */
function gitRules({ link, gitDir, commonDir }: NonNullable<Layout["git"]>): string[] {
  const objects = text(join(commonDir, "objects"));
  const index = ["index", "index.lock"].map((name) => `(literal ${text(join(gitDir, name))})`);
  return [
    `(allow ${READING} (subpath ${text(commonDir)}))`,
    `(allow file-write* ${index.join(" ")})`,
    `(allow file-write* (require-all (subpath ${objects}) (regex #"/objects/[0-9a-f][0-9a-f](/|$)")))`,
    `(deny file-write* (literal ${text(link)}))`,
  ];
}

function text(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&")}"`;
}
