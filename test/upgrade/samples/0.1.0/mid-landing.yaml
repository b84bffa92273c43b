# Frozen by test/upgrade/samples.freeze.ts. Never edit it.
files:
  "{{checkout}}/.git/HEAD": |
    ref: refs/heads/main
  "{{checkout}}/.git/config": |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  "{{checkout}}/.git/index.lock": ""
  "{{checkout}}/.git/ralph-tui/lock/11871_177906_{{boot}}": ""
  "{{checkout}}/.git/ralph-tui/processes/b2428d61-96e4-40d2-bce9-b41aec4cb4b2": |
    {"root":{"pid":-1,"started":177906},"cwd":"{{checkout}}","mark":"b2428d61-96e4-40d2-bce9-b41aec4cb4b2","boot":"{{boot}}"}
    {"root":{"pid":11944,"started":178020},"cwd":"{{checkout}}","mark":"b2428d61-96e4-40d2-bce9-b41aec4cb4b2","boot":"{{boot}}"}
  "{{checkout}}/.git/ralph-tui/processes/dd9329d9-1a85-4646-9bd3-1cb9b53e3ba5": |
    {"root":{"pid":-1,"started":177906},"cwd":"{{worktrees}}/S-001","mark":"dd9329d9-1a85-4646-9bd3-1cb9b53e3ba5","boot":"{{boot}}"}
    {"root":{"pid":11891,"started":177945},"cwd":"{{worktrees}}/S-001","mark":"dd9329d9-1a85-4646-9bd3-1cb9b53e3ba5","boot":"{{boot}}"}
  "{{checkout}}/.git/refs/heads/S-001": |
    ff138fa707884898b380de1c9cff9a11ac59240a
  "{{checkout}}/.git/refs/heads/main": |
    b3f6d7a53c17ca6b45939cb989e8c75889bdb823
  "{{checkout}}/.git/worktrees/S-001/HEAD": |
    ref: refs/heads/S-001
  "{{checkout}}/.git/worktrees/S-001/ORIG_HEAD": |
    ff138fa707884898b380de1c9cff9a11ac59240a
  "{{checkout}}/.git/worktrees/S-001/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-001/gitdir": |
    {{worktrees}}/S-001/.git
  "{{checkout}}/.git/worktrees/S-001/ralph-tui-message": |
    story(S-001): Title of S-001

    Did the work.

    Ralph-Story: S-001 ff138fa707884898b380de1c9cff9a11ac59240a
  "{{checkout}}/.git/worktrees/S-001/ralph-tui.json": '{"generated":[],"fork":"b3f6d7a53c17ca6b45939cb989e8c75889bdb823","edited":[],"borrowed":false}'
  "{{checkout}}/.ralph-temp/.gitignore": |
    *
  "{{checkout}}/.ralph-temp/loop.json": '{"v":1,"state":"running","active":[{"todos":[],"context":{"tokens":3263,"messages":2},"compactions":[],"truncations":0,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":211},"cost":0.0024094,"story":"S-001","stage":"land","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.010238,"startedAt":"2026-12-25T18:58:11.031Z"}],"asks":[],"holds":{},"errands":[],"proposals":[],"cost":0.010238,"session":{"pid":11871,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-ya0o5Z/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]},"last":{"todos":[],"context":{"tokens":3263,"messages":2},"compactions":[],"truncations":0,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":211},"cost":0.0024094,"story":"S-001","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.010238,"startedAt":"2026-12-25T18:58:10.945Z"}}'
  "{{checkout}}/.ralph/.gitignore": |
    *
  "{{checkout}}/.ralph/journal.jsonl": |
    {"v":1,"ts":"2026-12-25T18:58:10.356Z","type":"loop.start","pid":11871,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-ya0o5Z/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]}
    {"v":1,"ts":"2026-12-25T18:58:10.360Z","type":"loop.state","state":"running"}
    {"v":1,"ts":"2026-12-25T18:58:10.380Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"}
    {"v":1,"ts":"2026-12-25T18:58:10.383Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:10.429Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.601Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":33,"cacheRead":4192,"cacheWrite":94},"cost":0.0019804,"story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.613Z","type":"permission.decision","tool":"write_file","subject":"a.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.633Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":35,"cacheRead":4326,"cacheWrite":34},"cost":0.0017472,"story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.642Z","type":"permission.decision","tool":"write_file","subject":"b.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.657Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4401,"cacheWrite":34},"cost":0.0018022000000000001,"story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.668Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.698Z","type":"stage.checkpoint","story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02","commit":"ff138fa707884898b380de1c9cff9a11ac59240a","files":["b.js","a.js"]}
    {"v":1,"ts":"2026-12-25T18:58:10.785Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0055298000000000005,"usage":{"input":9,"output":105,"cacheRead":12919,"cacheWrite":162},"ms":356,"story":"S-001","run":"20261225T185810418Z-S-001-fullstack-developer-7a02"}
    {"v":1,"ts":"2026-12-25T18:58:10.799Z","type":"story.transition","story":"S-001","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:10.802Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:10.835Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0055298000000000005,"story":"S-001","run":"20261225T185810828Z-S-001-code-reviewer-e6c3"}
    {"v":1,"ts":"2026-12-25T18:58:10.886Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":201},"cost":0.0022988,"story":"S-001","run":"20261225T185810828Z-S-001-code-reviewer-e6c3"}
    {"v":1,"ts":"2026-12-25T18:58:10.893Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-001","run":"20261225T185810828Z-S-001-code-reviewer-e6c3"}
    {"v":1,"ts":"2026-12-25T18:58:10.922Z","type":"stage.end","stage":"review","role":"code-reviewer","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0022988,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":201},"ms":87,"story":"S-001","run":"20261225T185810828Z-S-001-code-reviewer-e6c3"}
    {"v":1,"ts":"2026-12-25T18:58:10.928Z","type":"story.transition","story":"S-001","from":"review","to":"testing","note":"Looks right."}
    {"v":1,"ts":"2026-12-25T18:58:10.930Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:10.945Z","type":"stage.start","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.007828600000000002,"story":"S-001","run":"20261225T185810939Z-S-001-qa-expert-dda6"}
    {"v":1,"ts":"2026-12-25T18:58:10.985Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":211},"cost":0.0024094,"story":"S-001","run":"20261225T185810939Z-S-001-qa-expert-dda6"}
    {"v":1,"ts":"2026-12-25T18:58:10.989Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-001","run":"20261225T185810939Z-S-001-qa-expert-dda6"}
    {"v":1,"ts":"2026-12-25T18:58:11.003Z","type":"stage.end","stage":"qa","role":"qa-expert","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0024094,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":211},"ms":59,"story":"S-001","run":"20261225T185810939Z-S-001-qa-expert-dda6"}
    {"v":1,"ts":"2026-12-25T18:58:11.031Z","type":"landing.start","story":"S-001","storyCost":0.010238}
  "{{checkout}}/.ralph/landing.json": |
    {
      "v": 1,
      "base": "main",
      "parent": "b3f6d7a53c17ca6b45939cb989e8c75889bdb823",
      "commit": "8a65d7624bd7a35f83d30152794ee6e5c1d09eb1",
      "kept": [
        "agent/backlog.yaml"
      ],
      "entries": [
        "100644 f28cc91ff0357955b44db8b43fde63b49654ab7a 0\tagent/backlog.yaml"
      ],
      "startedAt": 1798225091120,
      "story": "S-001",
      "status": "testing",
      "kind": "landed"
    }
  "{{checkout}}/.ralph/runs/20261225T185810418Z-S-001-fullstack-developer-7a02/.facts.json": '{"run":"20261225T185810418Z-S-001-fullstack-developer-7a02","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:10.429Z","activeSince":"2026-12-25T18:58:10.429Z","lastSeen":"2026-12-25T18:58:10.785Z","ms":356,"usage":{"input":9,"output":105,"cacheRead":12919,"cacheWrite":162},"cost":0.0055298000000000005,"spoke":false,"todos":[],"commits":["ff138fa707884898b380de1c9cff9a11ac59240a"],"files":["b.js","a.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185810828Z-S-001-code-reviewer-e6c3/.facts.json": '{"run":"20261225T185810828Z-S-001-code-reviewer-e6c3","story":"S-001","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:10.835Z","activeSince":"2026-12-25T18:58:10.835Z","lastSeen":"2026-12-25T18:58:10.922Z","ms":87,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":201},"cost":0.0022988,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/runs/20261225T185810939Z-S-001-qa-expert-dda6/.facts.json": '{"run":"20261225T185810939Z-S-001-qa-expert-dda6","story":"S-001","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:10.945Z","activeSince":"2026-12-25T18:58:10.945Z","lastSeen":"2026-12-25T18:58:11.003Z","ms":58,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":211},"cost":0.0024094,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/tasks/S-001/.facts.json": '{"id":"S-001","history":[{"v":1,"ts":"2026-12-25T18:58:10.380Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"},{"type":"run","run":"20261225T185810418Z-S-001-fullstack-developer-7a02","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:10.429Z","activeSince":"2026-12-25T18:58:10.429Z","lastSeen":"2026-12-25T18:58:10.785Z","ms":356,"usage":{"input":9,"output":105,"cacheRead":12919,"cacheWrite":162},"cost":0.0055298000000000005,"spoke":false,"todos":[],"commits":["ff138fa707884898b380de1c9cff9a11ac59240a"],"files":["b.js","a.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:10.799Z","type":"story.transition","story":"S-001","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185810828Z-S-001-code-reviewer-e6c3","story":"S-001","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:10.835Z","activeSince":"2026-12-25T18:58:10.835Z","lastSeen":"2026-12-25T18:58:10.922Z","ms":87,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":201},"cost":0.0022988,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:10.928Z","type":"story.transition","story":"S-001","from":"review","to":"testing","note":"Looks right."},{"type":"run","run":"20261225T185810939Z-S-001-qa-expert-dda6","story":"S-001","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:10.945Z","activeSince":"2026-12-25T18:58:10.945Z","lastSeen":"2026-12-25T18:58:11.003Z","ms":58,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":211},"cost":0.0024094,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}],"goal":{"title":"Title of S-001","description":"","acceptance":["S-001 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-001/ACTIVE-CONTEXT.md": |
    # Active context: S-001

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-001/CHANGELOG.md": |
    # Changes: S-001

    ## 2026-12-25T18:58:10.429Z fullstack-developer

    > Did the work.

    - `b.js`
    - `a.js`

    Checkpoint: `ff138fa707884898b380de1c9cff9a11ac59240a`
  "{{checkout}}/.ralph/tasks/S-001/PLAN.md": |
    # Plan: S-001

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-001/README.md": |
    # S-001: Title of S-001

    - Started: 2026-12-25T18:58:10.380Z
    - Last activity: 2026-12-25T18:58:11.003Z
    - The loop last moved it to: testing
    - Spent: 501ms and $0.01 in 3 agent runs

    ## Goal

    - S-001 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:10.380Z

    > Title of S-001

    ### 2026-12-25T18:58:10.429Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185810418Z-S-001-fullstack-developer-7a02/).

    > Did the work.

    Result: complete (356ms, $0.0055).

    **in_progress → review** at 2026-12-25T18:58:10.799Z

    ### 2026-12-25T18:58:10.835Z code-reviewer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185810828Z-S-001-code-reviewer-e6c3/).

    > Looks right.

    Result: approved (87ms, $0.0023).

    **review → testing** at 2026-12-25T18:58:10.928Z

    ### 2026-12-25T18:58:10.945Z qa-expert

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185810939Z-S-001-qa-expert-dda6/).

    > Looks right.

    Result: approved (58ms, $0.0024).
  "{{checkout}}/.ralph/tasks/S-001/TIMELINE.md": |
    - 2026-12-25T18:58:10.380Z todo → in_progress: Title of S-001
    - 2026-12-25T18:58:10.429Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:10.698Z saved as ff138fa: b.js, a.js
    - 2026-12-25T18:58:10.785Z fullstack-developer: complete (356ms, $0.0055)
    - 2026-12-25T18:58:10.799Z in_progress → review: Did the work.
    - 2026-12-25T18:58:10.835Z code-reviewer starts on claude-opus-5-6
    - 2026-12-25T18:58:10.922Z code-reviewer: approved (87ms, $0.0023)
    - 2026-12-25T18:58:10.928Z review → testing: Looks right.
    - 2026-12-25T18:58:10.945Z qa-expert starts on claude-opus-5-6
    - 2026-12-25T18:58:11.003Z qa-expert: approved (59ms, $0.0024)
  "{{checkout}}/.ralph/tasks/S-001/state.json": |
    {
      "v": 1,
      "progress": {
        "engineer": {
          "verdict": "complete",
          "summary": "Did the work."
        },
        "reviewer": {
          "verdict": "approved",
          "summary": "Looks right."
        },
        "qa": {
          "verdict": "approved",
          "summary": "Looks right."
        },
        "warnings": [],
        "files": [
          "a.js",
          "b.js"
        ],
        "checks": [],
        "checkedTree": "966a94b6ece0e17fe85691000d65a83103e3055e",
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.010238,
        "totalCost": 0.010238,
        "setbacks": {
          "step": 4,
          "baseFails": 0,
          "checks": 0,
          "silence": 0
        },
        "approved": {
          "review": [
            "S-001 works"
          ],
          "qa": [
            "S-001 works"
          ]
        },
        "learnings": [],
        "feedback": [],
        "commits": [],
        "mayPlan": true,
        "base": "main",
        "worktree": "{{worktrees}}/S-001",
        "seen": {
          "implement": {
            "prd": "",
            "answers": ""
          },
          "last": {
            "prd": "",
            "answers": ""
          },
          "review": {
            "prd": "",
            "answers": ""
          },
          "qa": {
            "prd": "",
            "answers": ""
          }
        },
        "leftAt": "ff138fa707884898b380de1c9cff9a11ac59240a"
      }
    }
  "{{checkout}}/.ralph/transcripts.log": |
    6631 20261225T185810418Z-S-001-fullstack-developer-7a02
    6631 20261225T185810418Z-S-001-fullstack-developer-7a02
    4483 20261225T185810828Z-S-001-code-reviewer-e6c3
    4269 20261225T185810939Z-S-001-qa-expert-dda6
  "{{checkout}}/a.js": |
    new
  "{{checkout}}/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: testing
        acceptance:
          - S-001 works
  "{{checkout}}/b.js": a lo
  "{{worktrees}}/S-001/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-001
  "{{worktrees}}/S-001/a.js": |
    new
  "{{worktrees}}/S-001/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: todo
        acceptance:
          - S-001 works
  "{{worktrees}}/S-001/b.js": |
    a long file
indexes:
  "{{checkout}}": |
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	a.js
    100644 1336938015075889a424bccf965c1acca87078b7 0	agent/backlog.yaml
  "{{worktrees}}/S-001": |
    100644 3e757656cf36eca53338e520d134963a44f793f8 0	a.js
    100644 f28cc91ff0357955b44db8b43fde63b49654ab7a 0	agent/backlog.yaml
    100644 b0be86258c5eede16a0e7b0f5ced7cffe3ed3523 0	b.js
objects:
  1336938015075889a424bccf965c1acca87078b7:
    blob: |
      project: shop
      stories:
        - id: S-001
          title: Title of S-001
          status: uat
          acceptance:
            - S-001 works
  2406407f699398fac481481b59d0d156b7b36089:
    tree: |
      100644 blob 1336938015075889a424bccf965c1acca87078b7	backlog.yaml
  3367afdbbf91e638efe983616377c60477cc6612:
    blob: |
      old
  36b4c26c2ff806b8e8d5f8b602f06b6d401b77ea:
    tree: |
      100644 blob f28cc91ff0357955b44db8b43fde63b49654ab7a	backlog.yaml
  3e757656cf36eca53338e520d134963a44f793f8:
    blob: |
      new
  5658cc48455cc5c4fe16775edff12e561f7b9025:
    tree: |
      100644 blob c4d365ae07bf7c7e4b05387fd1cb9d2a46eab6c9	CHANGELOG.md
      100644 blob 3e757656cf36eca53338e520d134963a44f793f8	a.js
      040000 tree 2406407f699398fac481481b59d0d156b7b36089	agent
      100644 blob b0be86258c5eede16a0e7b0f5ced7cffe3ed3523	b.js
  77045efa1d99e0093e8472f0fa2044c92def2633:
    tree: |
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	a.js
      040000 tree 36b4c26c2ff806b8e8d5f8b602f06b6d401b77ea	agent
  8a65d7624bd7a35f83d30152794ee6e5c1d09eb1:
    commit: |
      tree 5658cc48455cc5c4fe16775edff12e561f7b9025
      parent b3f6d7a53c17ca6b45939cb989e8c75889bdb823
      author test <test@example.com> 1798225091 +0000
      committer test <test@example.com> 1798225091 +0000

      story(S-001): Title of S-001

      Did the work.

      Ralph-Story: S-001 ff138fa707884898b380de1c9cff9a11ac59240a
  966a94b6ece0e17fe85691000d65a83103e3055e:
    tree: |
      100644 blob 3e757656cf36eca53338e520d134963a44f793f8	a.js
      040000 tree 36b4c26c2ff806b8e8d5f8b602f06b6d401b77ea	agent
      100644 blob b0be86258c5eede16a0e7b0f5ced7cffe3ed3523	b.js
  b0be86258c5eede16a0e7b0f5ced7cffe3ed3523:
    blob: |
      a long file
  b3f6d7a53c17ca6b45939cb989e8c75889bdb823:
    commit: |
      tree 77045efa1d99e0093e8472f0fa2044c92def2633
      author test <test@example.com> 1798225090 +0000
      committer test <test@example.com> 1798225090 +0000

      Start
  c4d365ae07bf7c7e4b05387fd1cb9d2a46eab6c9:
    blob: |
      # Changelog

      ## Unreleased

      ### S-001: Title of S-001

      Did the work.
  f28cc91ff0357955b44db8b43fde63b49654ab7a:
    blob: |
      project: shop
      stories:
        - id: S-001
          title: Title of S-001
          status: todo
          acceptance:
            - S-001 works
  ff138fa707884898b380de1c9cff9a11ac59240a:
    commit: |
      tree 966a94b6ece0e17fe85691000d65a83103e3055e
      parent b3f6d7a53c17ca6b45939cb989e8c75889bdb823
      author test <test@example.com> 1798225090 +0000
      committer test <test@example.com> 1798225090 +0000

      Checkpoint of S-001
modified:
  "{{checkout}}/.git/index.lock": 2026-12-25T18:58:11.153Z
