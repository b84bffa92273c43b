# Settings for ralph-tui. Every key is optional. To use one, remove the "# " before it.
# `ralph-tui validate` checks this file, and `ralph-tui init --schemas` has your editor complete it.

## Commands that the loop runs in each story's worktree. Those left out are detected.

## Once per worktree, and again when a lock file changes.
# setup: npm ci

## After the engineer. Only what it does to the engineer's own files is kept.
# format: npm run format

## Nothing lands unless all of these pass.
# checks: [npm test]

## If they share a port or a database, check one story at a time.
# checks_at_once: 1

## Starts your app for QA and for `ralph-tui try`. It must listen on $PORT.
# dev: { command: npm run dev, ready: / }

## MCP servers, and the roles that may use them. With a browser, QA uses your page and brings back pictures.
# mcp:
#   browser: { command: npx, args: ["@playwright/mcp", --headless, --isolated] }
# roles:
#   qa-expert: { mcp: [browser] }

## Files that git ignores and the checks need.
# copy: [.env.test]

## Runs in a worktree that is given up, to undo what setup made elsewhere.
# teardown: ./scripts/drop-db.sh

## Confines every command of a story to its worktree. auto warns where that does not work, and required stops.
sandbox:
  mode: auto
#   hosts: [cdn.example.com]
#   host_ports: [5432]

## Where the stories are, and how they land. The base is by default the branch that is checked out.
# backlog: agent/backlog.yaml
# base: main
# commit_message: "story({id}): {title}"

## The changelog, or false for none. With no records either, a commit holds code alone.
# changelog: CHANGELOG.md
# commit_records: true

## With triage, the bugs that QA finds wait for you.
# bugs: todo

## merge fast-forwards the base in your checkout; pr opens pull requests through gh.
# landing: merge

## How many stories run at once.
# concurrency: 1

## A story of high complexity is planned first. With auto, its plan does not wait for you.
# plan_approval: ask

## With ask, a story that has passed QA waits for you before it lands.
# land_approval: auto

## What runs the agents: claude (Claude Code), api, or auto for claude if it is installed.
# backend: auto

## What agents may do beyond ordinary work in their worktree, in Claude Code's rule syntax.
# permissions:
#   allow: ["Bash(docker compose *)"]
#   deny: ["Read(secrets/**)"]

## A story blocks at its limit, and a run ends at its own. Costs are in dollars.
# limits:
#   attempts: 4
#   story_cost: 25
#   run_cost: 200
#   command: 10m
