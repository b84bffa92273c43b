// How the sample's two stories go. The judges decide by what their tools really return.
import type { RoleName } from "../../workflow/role.ts";
import { call, edit, read, run, type Script, type Step, step, todoList, verdict, write } from "./steps.ts";

const TESTS = run("node --test");
const QUOTING_FAULT = "a comma in a name splits it over two columns";

const QUOTED_ROW = `const quoted = (cell) => (/[",\\r\\n]/.test(cell) ? \`"\${cell.replaceAll('"', '""')}"\` : cell);

export const row = (cells) => cells.map(String).map(quoted).join(",");`;

const EXPORTED = verdict({
  verdict: "complete",
  summary: "`shop export` prints the orders as CSV, with a header row.",
  complexity: "low",
  changes: [
    { path: "src/commands/export.js", description: "The new command" },
    { path: "src/csv.js", description: "Formats one row" },
  ],
});

function buildExport(): Step[] {
  const todos = todoList("Learn how commands are added", "Write the export", "Test it");
  return [
    {
      ...step(
        "## Plan\n\n1. Find out how a command is added.\n2. Write `export`, with a **header row**.\n3. Test it.",
        todos(0),
        call("explore_codebase", { task: "How is a command added to this tool, and how is money shown?" }),
      ),
      thinking: "I have not seen this code before. A sub-agent can find its conventions without filling my context.",
    },
    step(
      "A command is one file in `src/commands/`, so nothing has to be registered. Rows get a module of their own.",
      todos(1),
      write("src/csv.js"),
      write("src/commands/export.js"),
    ),
    step("Now a test, and the whole suite.", todos(2), write("test/export.test.js"), TESTS),
    step("The export is written and tested.", todos(3), EXPORTED),
  ];
}

function mendExport(): Step[] {
  const todos = todoList("Reproduce the fault in a test", "Quote the cells", "Run the tests");
  return [
    {
      ...step("The reviewer is right. First a test that shows it.", todos(0), write("test/csv.test.js"), TESTS),
      mayFail: true,
    },
    step(
      "A cell with a comma, a quote or a line break must be quoted, and its quotes doubled:\n\n" +
        '```csv\n2,"Nuts, Bolts & Co",99.00\n```',
      todos(1),
      edit("src/csv.js", 'export const row = (cells) => cells.join(",");', QUOTED_ROW),
    ),
    step("Running the tests again.", todos(2), TESTS),
    step("Names now stay in one cell.", todos(3), EXPORTED),
  ];
}

const reviewExport: Script = ({ output }) => [
  step(
    "I will read the code itself, and the data that it has to handle.",
    read("src/csv.js"),
    read("src/commands/export.js"),
    read("data/orders.json"),
  ),
  output.includes("quoted")
    ? step(
        "Cells are quoted where they must be, and a test covers it. **Approved.**",
        verdict({ verdict: "approved", summary: "Quoting is right and tested. QA should try a shop with no orders." }),
      )
    : step(
        "The tests pass, but order 2 is from `Nuts, Bolts & Co`, and `row` only joins. **This has to go back.**",
        verdict({
          verdict: "rejected",
          summary: "The second criterion is not met.",
          feedback: `src/csv.js:1 does not quote cells, so ${QUOTING_FAULT}. Quote them, and add a test.`,
        }),
      ),
];

const tryExport: Script = ({ output }) => {
  const todos = todoList("Export the real orders", "Export no orders at all");
  const emptyShop = `node -e "import('./src/commands/export.js').then((m) => console.log(m.default([])))"`;
  const triedEmpty = output.includes("[ 'id,customer,total' ]");
  return [
    step("First as a user would run it.", todos(0), run("node bin/shop.js export")),
    {
      ...step("A shop with no orders takes inline code, which needs your permission.", todos(1), run(emptyShop)),
      mayFail: true,
    },
    judged(output, '2,"Nuts, Bolts & Co",99.00', {
      text: triedEmpty ? "With no orders there is just the header." : "That was not allowed, so I will say so.",
      summary: "`shop export` printed a header and four rows, with each name in one cell.",
      not_checked: triedEmpty ? [] : ["A shop with no orders: the command was not allowed."],
    }),
  ];
};

function buildSales(): Step[] {
  const todos = todoList("Read what can be reused", "Write the test", "Write the report", "Try it on real orders");
  return [
    step("The export has landed, so its CSV code can be reused.", todos(0), read("src/csv.js")),
    step("Checking how amounts are shown elsewhere.", call("search_files", { pattern: "amount\\(", path: "src" })),
    step("Totals must be added up in **cents**, and formatted last.", read("data/orders.json")),
    step("The test comes first.", todos(1), write("test/sales.test.js")),
    step("Now the report.", todos(2), write("src/commands/sales.js")),
    { ...step("Running the tests.", TESTS), mayFail: true },
    step(
      "The test caught a mistake: I sorted the *smallest* total first.",
      edit("src/commands/sales.js", "=> a - b", "=> b - a"),
    ),
    step("Once more.", TESTS),
    step("And on the real orders.", todos(3), run("node bin/shop.js sales")),
    step(
      "The report is done:\n\n- one row for each customer\n- the largest total first",
      todos(4),
      verdict({
        verdict: "complete",
        summary: "`shop sales` prints each customer's total as CSV, best customer first.",
        complexity: "low",
        changes: [{ path: "src/commands/sales.js", description: "The new command" }],
      }),
    ),
  ];
}

const reviewSales: Script = ({ output }) => [
  step("Reading the report and its test.", read("src/commands/sales.js"), read("test/sales.test.js")),
  judged(output, "=> b - a", {
    text: "It adds in cents, sorts downwards and reuses `row`.",
    summary: "Correct, and the test pins the order.",
  }),
];

const trySales: Script = ({ output }) => [
  step("Corner Cafe has two orders, so I expect **17.30**, in last place.", run("node bin/shop.js sales")),
  judged(output, "30.75\nCorner Cafe,17.30", {
    text: "The totals and their order are as expected.",
    summary: "`shop sales` printed three customers with the right totals, largest first.",
  }),
];

/** The step that approves if `output` holds what is `expected`, and otherwise rejects. */
function judged(output: string, expected: string, approval: { text: string; summary: string; not_checked?: string[] }) {
  const { text, ...fields } = approval;
  if (output.includes(expected)) return step(`${text} **Approved.**`, verdict({ verdict: "approved", ...fields }));
  const feedback = `I expected to see \`${expected}\`, and did not.`;
  return step(feedback, verdict({ verdict: "rejected", summary: "The story could not be confirmed.", feedback }));
}

/** The scripts of the sample's stories, by id and role. */
export const STORIES: Record<string, Partial<Record<RoleName, Script>>> = {
  "S-001": {
    "fullstack-developer": ({ brief, output }) =>
      brief.includes(QUOTING_FAULT) && output.includes("src/csv.js") ? mendExport() : buildExport(),
    "code-reviewer": reviewExport,
    "qa-expert": tryExport,
  },
  "S-002": { "fullstack-developer": buildSales, "code-reviewer": reviewSales, "qa-expert": trySales },
};
