import { expect, it } from "vitest";
import { whatNeedsDocker } from "../../src/project/discovery/needs-docker.ts";
import { temporaryFolder, writeFiles } from "../support/environment.ts";

const scripts = (all) => ({ "package.json": JSON.stringify({ scripts: all }) });

it.each([
  ["npm test", scripts({ pretest: "npm run db", db: "docker compose up -d", test: "jest" }), "`npm test`"],
  ["make test", { Makefile: "test: db\n\tpytest\n\ndb:\n\t@docker-compose up -d\n" }, "`make test`"],
  ["./ci/check", { "ci/check": "#!/bin/sh\npodman run shop\n" }, "`./ci/check`"],
  [
    "cd web && npm test",
    { "web/package.json": '\ufeff{"scripts":{"test":"docker run shop"}}' },
    "`cd web && npm test`",
  ],
  ["npm test", scripts({ test: 'concurrently "npm run db" jest', db: "docker compose up" }), "`npm test`"],
  ["npm test", scripts({ test: "start-server-and-test db 5432 jest", db: "docker compose up" }), "`npm test`"],
  ["poetry run make test", { Makefile: "test:\n\tdocker compose run tests\n" }, "`poetry run make test`"],
  ["bash -e ci.sh", { "ci.sh": ". ./db.sh\n", "db.sh": "docker run postgres\n" }, "`bash -e ci.sh`"],
  ["just test", { justfile: "test:\n  docker compose run tests\n" }, "`just test`"],
  ["python3 ci.py", { "ci.py": "#!/usr/bin/env python3\nos.system('docker run shop')\n" }, "`python3 ci.py`"],
  ["go test ./...", { "go.mod": "require github.com/testcontainers/testcontainers-go v0.30.0" }, "go.mod"],
  ["npm test", scripts({ test: "jest test/docker --ci && npm test", image: "docker build ." }), undefined],
  ["make test", { Makefile: "test:\n\tpytest # not in docker any more\nimage:\n\tdocker build .\n" }, undefined],
])("whether `%s` needs Docker, in %j", (check, files, found) => {
  const root = temporaryFolder();
  writeFiles(root, files);
  expect(whatNeedsDocker(root, { checks: [check] })).toBe(found);
});
