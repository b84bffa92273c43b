// Compilers, test runners, formatters and build tools, whether or not the project installs them itself.
import { inlineCode, type Program, runs, touches, when } from "../effects.ts";
import { each, optionsOf } from "./options.ts";
import { installsOutside, namedLikeShipping, runsProjectCode } from "./project-work.ts";
import {
  adds,
  formats,
  harmless,
  installs,
  launches,
  publishes,
  routine,
  subcommands,
  tasks,
  unknown,
  withoutFolder,
} from "./subcommands.ts";
import { ASSIGNMENT, afterAssignments } from "./variables.ts";

const make: Program = (args, context) => {
  const moved = withoutFolder(args, "-C --directory");
  if (moved) return runs([context.name, ...moved.args], { folder: moved.folder });
  const options = optionsOf(args, "-f --file --makefile --justfile -I -o -W -E --eval");
  const settings = options.operands.filter((operand) => ASSIGNMENT.test(operand));
  const targets = options.operands.filter((operand) => !ASSIGNMENT.test(operand));
  const files = options.values("-f --file --makefile --justfile");
  return [
    ...afterAssignments(settings).effects,
    ...touches("run", ...files),
    ...when(options.has("-E --eval") || files.includes("-"), inlineCode(context.name)),
    ...installsOutside(targets),
    ...namedLikeShipping(...targets),
    ...runsProjectCode(args, context),
  ];
};

const pip = subcommands({
  ...each("list show freeze check help", harmless),
  ...each("install sync", installs("-r --requirement -c --constraint --extra --group")),
  compile: routine,
});

const goBuild: Program = (args, context) => [
  ...when(
    args.some((arg) => /^--?(exec|toolexec|vettool)(=|$)/.test(arg)),
    unknown(args, context),
  ),
  ...runsProjectCode(args, context),
];

const goRun: Program = (args, context) => {
  const [target = ""] = args.filter((arg) => !arg.startsWith("-"));
  return target.includes("@")
    ? adds(args, context)
    : [...namedLikeShipping(target), ...tasks(args, context), ...goBuild(args, context)];
};

const go = subcommands(
  {
    ...each("version doc help", harmless),
    ...each("build test vet list generate tool fmt fix work", goBuild),
    ...each("get install", adds),
    run: goRun,
    mod: subcommands(each("tidy download verify vendor graph why init edit", routine)),
    env: (args, context) => when(optionsOf(args).has("-w -u"), unknown(args, context)),
    clean: (args, context) => (args.includes("-modcache") ? unknown : routine)(args, context),
  },
  { folder: "-C" },
);

const cargoSubcommands = subcommands(
  {
    ...each("version help tree metadata", harmless),
    ...each("build b check c test t nextest bench clippy fmt fix doc clean fetch remove generate-lockfile", routine),
    ...each("init llvm-cov tarpaulin audit deny expand", routine),
    ...each("run r xtask", tasks),
    ...each("add install update", adds),
    ...each("publish yank owner release", publishes),
  },
  { valued: "--color -Z" },
);

export const TOOLCHAINS: Record<string, Program> = {
  ...each("tsc vitest jest mocha eslint prettier", routine),
  ...each("pytest py.test mypy pyright flake8 pylint coverage bandit", routine),
  ...each("gofmt goimports gofumpt golangci-lint staticcheck govulncheck ginkgo gotestsum", routine),
  ...each("rustc cc c++ gcc g++ clang clang++ ctest javac shellcheck rspec", routine),
  ...each("black isort rustfmt", formats),
  ...each("tox nox", tasks),
  ...each<Program>("gradle mvn rake ninja", (args, context) => [...installsOutside(args), ...tasks(args, context)]),
  ...each("make gmake just", make),
  ...each("vercel gh-pages np twine goreleaser", publishes),
  ...each("uvx pipx", adds),
  // These write git's configuration and hooks, or commit.
  ...each("husky lefthook pre-commit lint-staged standard-version", unknown),
  alembic: subcommands(each("revision history heads check", routine)),
  ruff: subcommands({ format: formats }, { otherwise: routine }),
  cmake: (args, context) => (args.includes("--install") || args.includes("-E") ? unknown : routine)(args, context),
  deactivate: harmless,
  pip,
  uv: subcommands(
    {
      ...each("version help tree", harmless),
      ...each("init lock venv build export remove", routine),
      sync: installs("--extra --group --package -p --python"),
      run: launches("--extra --group --package -p --python", "--with"),
      add: adds,
      publish: publishes,
      pip,
    },
    { folder: "--directory --project" },
  ),
  ...each(
    "poetry pipenv pdm bundle",
    subcommands({
      ...each("show check list", harmless),
      ...each("lock build remove", routine),
      ...each("install sync", installs("--with --without --only -E --extras -G")),
      ...each("run exec", launches()),
      ...each("add update", adds),
      publish: publishes,
    }),
  ),
  go,
  cargo: (args, context) => cargoSubcommands(args[0]?.startsWith("+") ? args.slice(1) : args, context),
};
