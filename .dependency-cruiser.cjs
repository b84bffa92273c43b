/** What each folder of src/ may import besides itself and `base`. `clients` may import anything. */
const layers = {
  base: [],
  workflow: [],
  process: ["workflow"],
  project: ["workflow"],
  git: ["workflow", "process"],
  github: ["workflow", "process"],
  permissions: ["workflow"],
  record: ["workflow"],
  backlog: ["workflow", "project", "process", "git", "record"],
  agent: ["workflow", "permissions", "process"],
  workspace: ["workflow", "project", "process", "git"],
  stage: ["workflow", "process", "permissions", "agent", "git", "workspace"],
  landing: ["workflow", "project", "process", "git", "github", "backlog", "record", "workspace"],
};

/** The same for the clients that must stay clients: none of them may run a story. */
const clients = {
  tui: ["workflow", "project", "backlog", "record", "clients/control"],
  mcp: ["workflow", "project", "backlog", "record", "clients/control"],
  "claude-hooks": ["workflow", "project", "backlog", "record"],
  notify: ["workflow", "process", "landing/github/texts.ts"],
  discord: ["workflow", "process", "backlog", "record", "clients/notify", "coordinator/ad-hoc/records.ts"],
  control: ["workflow", "process"],
  demo: ["workflow", "process", "project"],
};

const onlyImports = (folder, allowed) => ({
  name: `${folder.replace("/", "-")}-imports`,
  from: { path: `^src/${folder}/` },
  to: { path: "^src/", pathNot: `^src/(${[folder, "base", ...allowed].join("|")})(/|$)` },
});

const rules = [
  ...Object.entries(layers).map(([layer, allowed]) => onlyImports(layer, allowed)),
  ...Object.entries(clients).map(([client, allowed]) => onlyImports(`clients/${client}`, allowed)),
  { name: "coordinator-imports", from: { path: "^src/coordinator/" }, to: { path: "^src/(hive|clients)/" } },
  { name: "hive-imports", from: { path: "^src/hive/" }, to: { path: "^src/clients/" } },
  {
    name: "temporal-stays-in-one-file",
    from: { pathNot: "^src/hive/temporal.ts$" },
    to: { path: "node_modules/@temporalio/" },
  },
  {
    name: "stage-reaches-neither-backlog-nor-record",
    from: { path: "^src/stage/" },
    to: { path: "^src/(backlog|record)/", reachable: true },
  },
  { name: "workflow-does-no-io", from: { path: "^src/workflow/" }, to: { dependencyTypes: ["core"] } },
  {
    name: "react-stays-in-tui",
    from: { pathNot: "^src/clients/tui/" },
    to: { path: "node_modules/(ink|react|zustand)/" },
  },
  { name: "no-cycles", from: {}, to: { circular: true } },
  { name: "no-cycles-between-folders", scope: "folder", from: { path: "^src/" }, to: { circular: true } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
