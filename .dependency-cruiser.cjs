/** What each folder of src/ may import besides itself. `cli` may import anything. */
const layers = {
  domain: [],
  shell: [],
  disk: [],
  yaml: ["domain"],
  project: ["domain", "yaml", "disk"],
  backlog: ["domain", "yaml", "disk"],
  git: ["domain", "shell", "disk"],
  permissions: ["domain", "disk"],
  agent: ["domain", "permissions", "shell"],
  record: ["domain", "disk"],
  notify: ["domain", "shell"],
  control: ["domain"],
  loop: [
    "domain",
    "shell",
    "project",
    "backlog",
    "git",
    "permissions",
    "agent",
    "record",
    "notify",
    "control",
    "scrutiny",
    "disk",
  ],
  tui: ["domain", "project", "backlog", "record", "control"],
  scrutiny: ["domain"],
  hooks: ["domain", "disk", "record", "project", "backlog"],
  demo: ["domain", "shell", "project"],
};

module.exports = {
  forbidden: [
    ...Object.entries(layers).map(([layer, allowed]) => ({
      name: `${layer}-imports`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...allowed].join("|")})/` },
    })),
    { name: "domain-does-no-io", severity: "error", from: { path: "^src/domain/" }, to: { dependencyTypes: ["core"] } },
    {
      name: "react-stays-in-tui",
      severity: "error",
      from: { pathNot: "^src/tui/" },
      to: { path: "node_modules/(ink|react|zustand)/" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
