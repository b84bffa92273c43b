// Works out how a project's app is started so that it listens on $PORT. Only `init` uses it: a loop never guesses.

import type { Folder } from "../folder.ts";
import { nodeProject, python } from "../toolchains.ts";

/** Programs that a package script may start, with the options that give each its port. "" if it reads PORT itself. */
const NODE_SERVERS: [program: RegExp, options: string][] = [
  [/\b(?:vite(?: dev| serve)?|react-router dev|remix vite:dev)(?: +-.*)?$/, "--port $PORT --strictPort"],
  [
    /\b(?:astro dev|next(?: dev)?|nux[ti] dev|ng serve|gatsby develop|docusaurus start|webpack(?: serve|-dev-server)|vue-cli-service serve|parcel(?: \S+\.html)?)(?: +-.*)?$/,
    "--port $PORT",
  ],
  [/\b(?:react-scripts|craco) start$/, ""],
];
/** A script that runs a file of the project's own. */
const RUNS_FILE = /^(?:node|nodemon|tsx|ts-node|bun)\b.*? ([\w./-]+\.[cm]?[jt]s)$/;

/** The other frameworks, each by a file that only it has. */
const OTHER_SERVERS: [file: string, command: (folder: Folder) => string][] = [
  ["manage.py", (folder) => `${pythonOf(folder)} manage.py runserver $PORT`],
  ["bin/rails", () => "bin/rails server --port $PORT --pid tmp/pids/$PORT.pid"],
  ["artisan", () => "php artisan serve --port $PORT"],
  ["hugo.toml", () => "hugo server --port $PORT"],
];

/** Returns the command that starts the app in `folder`, if it is of a known kind. */
export function detectDevCommand(folder: Folder): string | undefined {
  const other = OTHER_SERVERS.find(([file]) => folder.read(file) !== "");
  return other ? other[1](folder) : nodeServer(folder);
}

function nodeServer(folder: Folder): string | undefined {
  const { manager = "npm", scripts = {} } = nodeProject(folder) ?? {};
  for (const name of ["dev", "start", "serve"]) {
    const script = scripts[name]?.trim() ?? "";
    const file = RUNS_FILE.exec(script)?.[1];
    const readsPort = file !== undefined && /\benv\.PORT\b/.test(folder.read(file));
    const options = NODE_SERVERS.find(([program]) => program.test(script))?.[1] ?? (readsPort ? "" : undefined);
    if (options === undefined) continue;
    return [manager, "run", name, options && manager === "npm" && "--", options].filter(Boolean).join(" ");
  }
  return undefined;
}

/** The Python that has the project's dependencies once `setup` has run. */
function pythonOf(folder: Folder): string {
  if (folder.has("uv.lock")) return "uv run python";
  if (folder.has("poetry.lock")) return "poetry run python";
  const installsDependencies = /\.venv\/bin\/pip install -[re] /.test(python(folder)?.setup ?? "");
  return installsDependencies ? ".venv/bin/python" : "python3";
}
