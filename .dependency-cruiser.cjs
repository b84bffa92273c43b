/** What each folder of src/ may import besides itself. `cli` may import anything. */
const layers = {
  domain: [],
  shell: [],
  yaml: ["domain"],
  project: ["domain", "yaml"],
  backlog: ["domain", "yaml"],
  git: ["domain", "shell"],
  permissions: ["domain"],
  agent: ["domain", "permissions", "shell"],
  record: ["domain"],
  notify: ["domain", "shell"],
  control: ["domain"],
  loop: ["domain", "shell", "project", "backlog", "git", "permissions", "agent", "record", "notify", "control"],
  tui: ["domain", "project", "backlog", "record", "control"],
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
