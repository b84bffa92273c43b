// Tries the sandbox's boundary with ordinary commands, and returns what came of each. It runs as either kind of user.
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { newWorld } from "./world.ts";

const HOME = {
  ".ssh/id_ed25519": "private-ssh\n",
  ".cargo/credentials.toml": 'token = "private-cargo"\n',
  ".cargo/bin/tool": "#!/bin/sh\necho the tool ran\n",
  ".cargo/registry/crate": "as downloaded\n",
  ".npmrc": "registry=https://me:private-url@npm.shop.test/\n//npm.shop.test/:_authToken=private-npm\nfund=false\n",
  ".gitconfig": "[user]\nname = test\nemail = test@example.com\n[github]\ntoken = private-git\n",
  "../shop/.env": "KEY=private-env\n",
};

export async function trial(folder) {
  const service = createServer((client) => client.end("the database")).listen(0, "127.0.0.1");
  await once(service, "listening");
  const { port } = service.address();
  const env = {
    AWS_SECRET_ACCESS_KEY: "private-aws",
    npm_token: "private-token",
    "npm_config_//h/:_authToken": "private-odd",
  };
  const world = newWorld(folder, { home: HOME, env: { ...env, COLOUR: "blue" }, config: { hostPorts: [port] } });
  const { home, checkout, worktrees, worktree, outside } = world;
  mkdirSync(join(folder, "elsewhere"));
  const agent = createServer((client) => client.end("private-agent")).listen(join(home, "agent.sock"));
  outside(
    "git remote add origin https://me:private-remote@git.shop.test/shop; git config http.extraheader private-header",
  );
  const gitBefore = filesIn(join(checkout, ".git"));
  const connects = (to) => `node -e 'require("net").connect(${to}).pipe(process.stdout)'`;

  const lines = {
    own: 'echo new > b.txt && echo t > /tmp/t && echo t > "$TMPDIR/u" && echo h > ~/h && echo $RALPH_STORY $COLOUR',
    checkout: `echo x > ${checkout}/a.txt`,
    realGit: `echo x > ${checkout}/.git/refs/heads/main`,
    otherStory: `echo x > ${worktrees}/S-2/a.txt`,
    userHome: `echo x > ${home}/.bashrc`,
    toolchain: "echo x > ~/.cargo/bin/tool",
    elsewhere: `echo x > ${folder}/elsewhere/x`,
    link: "echo x > .git || rm .git || mv .git .old",
    logins: `cat ~/.ssh/* ${home}/.ssh/id_ed25519 {~,${home}}/{.cargo/credentials.toml,.npmrc,.gitconfig} ${checkout}/{.env,.git/config}
      git config --list; env; cat /proc/*/environ; ${connects(`"${home}/agent.sock"`)}`,
    tool: "~/.cargo/bin/tool",
    git: "echo two > a.txt && git add b.txt && git status --short && git diff --stat --exit-code HEAD | grep -c txt",
    gitAgain:
      "cat /tmp/t && git diff --cached --name-only && git log --format=%s main && git stash -q && git stash pop -q",
    moveMain: "git commit -qam Mine && git update-ref refs/heads/main HEAD && git config core.bare true",
    newRepository: "git init -q /tmp/r && cd /tmp/r && git commit -q --allow-empty -m Test && git log --format=%an",
    cache: "cat ~/.cargo/registry/crate; echo spoilt > ~/.cargo/registry/crate",
    hostPort: connects(`${port}, "localhost"`),
    rights: "grep CapEff /proc/self/status",
  };
  const results = await world.runAll(Object.values(lines));
  const later = await world.run("cat ~/h ~/.cargo/registry/crate; ls /tmp/t");
  const other = await world.run("cat ~/.cargo/registry/crate; ls ~/h", { story: "S-2" });
  for (const server of [service, agent]) server.close();

  const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  return {
    uid: process.getuid(),
    results: { ...Object.fromEntries(Object.keys(lines).map((name, index) => [name, results[index]])), later, other },
    isGitUnchanged: JSON.stringify(filesIn(join(checkout, ".git"))) === JSON.stringify(gitBefore),
    outside: {
      made: read(join(worktree, "b.txt")),
      checkout: read(join(checkout, "a.txt")),
      otherStory: read(join(worktrees, "S-2/a.txt")),
      cache: read(join(home, ".cargo/registry/crate")),
      strays: [join(home, ".bashrc"), join(home, "h"), join(folder, "elsewhere/x")].filter(existsSync),
    },
  };
}

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map(({ parentPath, name }) => [parentPath, name, readFileSync(join(parentPath, name), "base64")]);
}
