// Setting a variable, which can change what a later command does.
import { asks, type Effect, touches, when } from "../effects.ts";
import { list } from "./options.ts";

/** Variables that change which code a command runs, or where it reads, writes and connects. */
const STEERING = new RegExp(
  `^(${list(`PATH CDPATH HOME IFS ENV BASH_\\w+ SHELL SHELLOPTS BASHOPTS GLOBIGNORE PS4 PROMPT_COMMAND LD_\\w+ DYLD_\\w+
    GIT_\\w+ PAGER EDITOR VISUAL XDG_CONFIG_HOME NODE_OPTIONS PYTHONSTARTUP PYTHONHOME PERL5OPT RUBYOPT RUSTC_WRAPPER
    MAKEFLAGS MAKEFILES GOFLAGS RIPGREP_CONFIG_PATH PIP_\\w*(URL|TARGET|PREFIX) [Nn][Pp][Mm]_(config|CONFIG)_\\w+
    (https?|all)_proxy (HTTPS?|ALL)_PROXY`).join("|")})$`,
);

/** Variables that, once set, make the rest of the line mean something other than it seems to. */
const MISLEADING = /^(CDPATH|IFS|GLOBIGNORE|BASH\w+|GIT_(DIR|WORK_TREE|INDEX_FILE|CONFIG\w*))$/;

/** Variables that name the place where a tool writes. */
const DESTINATIONS = list(`CARGO_TARGET_DIR CARGO_HOME GOBIN GOCACHE GOMODCACHE GOPATH COVERAGE_FILE DESTDIR
  NODE_V8_COVERAGE PYTHONPYCACHEPREFIX UV_PROJECT_ENVIRONMENT`);

/** The settings of steering variables that agents use every day. */
const ORDINARY = [
  /^(GIT_)?PAGER=(cat)?$/,
  /^GIT_(TERMINAL_PROMPT|OPTIONAL_LOCKS)=0$/,
  /^NODE_OPTIONS=(\s*--(max-old-space-size=\d+|experimental-vm-modules|no-warnings|enable-source-maps|trace-[\w-]+))*$/,
  /^GOFLAGS=(\s*-(mod|count|tags|buildvcs)=\S+)*$/,
  /^npm_config_(loglevel|color|progress|audit|fund)=/i,
];

export const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/** The effects of setting a variable. */
export function assigns(name: string, value: string): Effect[] {
  // Arithmetic on a variable evaluates the subscripts in its value.
  const holdsCode = /\w\[[^\]]*(\$\(|`)/.test(value);
  const steers = STEERING.test(name) && !ORDINARY.some((setting) => setting.test(`${name}=${value}`));
  const reason = `Setting ${name} can change what a command runs or where it reaches; run the command without it.`;
  return [
    ...when(steers || holdsCode, asks("environment", reason, { hidden: holdsCode || MISLEADING.test(name) })),
    ...when(DESTINATIONS.includes(name), touches("write", value)),
  ];
}

/** The effects of the `NAME=value` words at the start, and the words after them. */
export function afterAssignments(words: string[]): { effects: Effect[]; rest: string[] } {
  const [, name, value = ""] = ASSIGNMENT.exec(words[0] ?? "") ?? [];
  if (name === undefined) return { effects: [], rest: words };
  const { effects, rest } = afterAssignments(words.slice(1));
  return { effects: [...assigns(name, value), ...effects], rest };
}
