# Frozen by test/upgrade/samples.freeze.ts. Never edit it.
files:
  "{{checkout}}/.git/HEAD": |
    ref: refs/heads/elsewhere
  "{{checkout}}/.git/config": |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  "{{checkout}}/.git/refs/heads/S-001": |
    e4a231fa17eff7875debccd3caf220954ddbae97
  "{{checkout}}/.git/refs/heads/elsewhere": |
    3c23f25c41867fcbde98f3400495fb317cd03baf
  "{{checkout}}/.git/refs/heads/main": |
    3c23f25c41867fcbde98f3400495fb317cd03baf
  "{{checkout}}/.git/worktrees/S-001/HEAD": |
    ref: refs/heads/S-001
  "{{checkout}}/.git/worktrees/S-001/ORIG_HEAD": |
    3c23f25c41867fcbde98f3400495fb317cd03baf
  "{{checkout}}/.git/worktrees/S-001/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-001/gitdir": |
    {{worktrees}}/S-001/.git
  "{{checkout}}/.git/worktrees/S-001/ralph-tui.json": '{"generated":[],"fork":"3c23f25c41867fcbde98f3400495fb317cd03baf","edited":[],"leftAt":"e4a231fa17eff7875debccd3caf220954ddbae97"}'
  "{{checkout}}/.ralph-temp/.gitignore": |
    *
  "{{checkout}}/.ralph-temp/loop.json": '{"v":1,"state":"stopped","active":[],"asks":[],"holds":{},"errands":[],"proposals":[],"cost":0.0060114,"session":{"pid":11979,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-VfIR9H/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]},"reason":"Stories land on main, but your checkout is on elsewhere. Run `git switch main`, then resume.","last":{"todos":[],"context":{"tokens":2920,"messages":2},"compactions":[],"truncations":0,"usage":{"input":3,"output":45,"cacheRead":2710,"cacheWrite":162},"cost":0.002264,"story":"S-001","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0060114,"startedAt":"2026-12-25T18:58:12.523Z"},"exit":3}'
  "{{checkout}}/.ralph/.gitignore": |
    *
  "{{checkout}}/.ralph/journal.jsonl": |
    {"v":1,"ts":"2026-12-25T18:58:12.106Z","type":"loop.start","pid":11979,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-VfIR9H/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]}
    {"v":1,"ts":"2026-12-25T18:58:12.112Z","type":"loop.state","state":"running"}
    {"v":1,"ts":"2026-12-25T18:58:12.137Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"}
    {"v":1,"ts":"2026-12-25T18:58:12.140Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:12.188Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680"}
    {"v":1,"ts":"2026-12-25T18:58:12.353Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":32,"cacheRead":4192,"cacheWrite":94},"cost":0.0019604,"story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680"}
    {"v":1,"ts":"2026-12-25T18:58:12.365Z","type":"permission.decision","tool":"write_file","subject":"a.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680"}
    {"v":1,"ts":"2026-12-25T18:58:12.384Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4325,"cacheWrite":34},"cost":0.001787,"story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680"}
    {"v":1,"ts":"2026-12-25T18:58:12.393Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680"}
    {"v":1,"ts":"2026-12-25T18:58:12.421Z","type":"stage.checkpoint","story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680","commit":"e4a231fa17eff7875debccd3caf220954ddbae97","files":["a.js"]}
    {"v":1,"ts":"2026-12-25T18:58:12.484Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0037474,"usage":{"input":6,"output":69,"cacheRead":8517,"cacheWrite":128},"ms":296,"story":"S-001","run":"20261225T185812177Z-S-001-fullstack-developer-5680"}
    {"v":1,"ts":"2026-12-25T18:58:12.495Z","type":"story.transition","story":"S-001","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:12.497Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:12.523Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0037474,"story":"S-001","run":"20261225T185812516Z-S-001-code-reviewer-6119"}
    {"v":1,"ts":"2026-12-25T18:58:12.576Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":45,"cacheRead":2710,"cacheWrite":162},"cost":0.002264,"story":"S-001","run":"20261225T185812516Z-S-001-code-reviewer-6119"}
    {"v":1,"ts":"2026-12-25T18:58:12.584Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-001","run":"20261225T185812516Z-S-001-code-reviewer-6119"}
    {"v":1,"ts":"2026-12-25T18:58:12.602Z","type":"stage.end","stage":"review","role":"code-reviewer","result":"approved","verdict":{"verdict":"approved","summary":"Looks right.","questions":["Which currency?"]},"cost":0.002264,"usage":{"input":3,"output":45,"cacheRead":2710,"cacheWrite":162},"ms":79,"story":"S-001","run":"20261225T185812516Z-S-001-code-reviewer-6119"}
    {"v":1,"ts":"2026-12-25T18:58:12.611Z","type":"loop.end","reason":"Stories land on main, but your checkout is on elsewhere. Run `git switch main`, then resume.","exit":3,"report":{"landed":[],"blocked":[],"waiting":[],"toAccept":[],"wantedRules":[],"cost":0.0060114}}
  "{{checkout}}/.ralph/runs/20261225T185812177Z-S-001-fullstack-developer-5680/.facts.json": '{"run":"20261225T185812177Z-S-001-fullstack-developer-5680","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:12.188Z","activeSince":"2026-12-25T18:58:12.188Z","lastSeen":"2026-12-25T18:58:12.484Z","ms":296,"usage":{"input":6,"output":69,"cacheRead":8517,"cacheWrite":128},"cost":0.0037474,"spoke":false,"todos":[],"commits":["e4a231fa17eff7875debccd3caf220954ddbae97"],"files":["a.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185812516Z-S-001-code-reviewer-6119/.facts.json": '{"run":"20261225T185812516Z-S-001-code-reviewer-6119","story":"S-001","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:12.523Z","activeSince":"2026-12-25T18:58:12.523Z","lastSeen":"2026-12-25T18:58:12.602Z","ms":79,"usage":{"input":3,"output":45,"cacheRead":2710,"cacheWrite":162},"cost":0.002264,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right.","questions":["Which currency?"]},"result":"approved"}'
  "{{checkout}}/.ralph/tasks/S-001/.facts.json": '{"id":"S-001","history":[{"v":1,"ts":"2026-12-25T18:58:12.137Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"},{"type":"run","run":"20261225T185812177Z-S-001-fullstack-developer-5680","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:12.188Z","activeSince":"2026-12-25T18:58:12.188Z","lastSeen":"2026-12-25T18:58:12.484Z","ms":296,"usage":{"input":6,"output":69,"cacheRead":8517,"cacheWrite":128},"cost":0.0037474,"spoke":false,"todos":[],"commits":["e4a231fa17eff7875debccd3caf220954ddbae97"],"files":["a.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:12.495Z","type":"story.transition","story":"S-001","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185812516Z-S-001-code-reviewer-6119","story":"S-001","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:12.523Z","activeSince":"2026-12-25T18:58:12.523Z","lastSeen":"2026-12-25T18:58:12.602Z","ms":79,"usage":{"input":3,"output":45,"cacheRead":2710,"cacheWrite":162},"cost":0.002264,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right.","questions":["Which currency?"]},"result":"approved"}],"goal":{"title":"Title of S-001","description":"","acceptance":["S-001 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-001/ACTIVE-CONTEXT.md": |
    # Active context: S-001

    ## Asked

    - Which currency? (code-reviewer)
  "{{checkout}}/.ralph/tasks/S-001/CHANGELOG.md": |
    # Changes: S-001

    ## 2026-12-25T18:58:12.188Z fullstack-developer

    > Did the work.

    - `a.js`

    Checkpoint: `e4a231fa17eff7875debccd3caf220954ddbae97`
  "{{checkout}}/.ralph/tasks/S-001/PLAN.md": |
    # Plan: S-001

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-001/README.md": |
    # S-001: Title of S-001

    - Started: 2026-12-25T18:58:12.137Z
    - Last activity: 2026-12-25T18:58:12.602Z
    - The loop last moved it to: review
    - Spent: 375ms and $0.0060 in 2 agent runs

    ## Goal

    - S-001 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:12.137Z

    > Title of S-001

    ### 2026-12-25T18:58:12.188Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185812177Z-S-001-fullstack-developer-5680/).

    > Did the work.

    Result: complete (296ms, $0.0037).

    **in_progress → review** at 2026-12-25T18:58:12.495Z

    ### 2026-12-25T18:58:12.523Z code-reviewer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185812516Z-S-001-code-reviewer-6119/).

    > Looks right.

    Result: approved (79ms, $0.0023).
  "{{checkout}}/.ralph/tasks/S-001/TIMELINE.md": |
    - 2026-12-25T18:58:12.137Z todo → in_progress: Title of S-001
    - 2026-12-25T18:58:12.188Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:12.421Z saved as e4a231f: a.js
    - 2026-12-25T18:58:12.484Z fullstack-developer: complete (296ms, $0.0037)
    - 2026-12-25T18:58:12.495Z in_progress → review: Did the work.
    - 2026-12-25T18:58:12.523Z code-reviewer starts on claude-opus-5-6
    - 2026-12-25T18:58:12.602Z code-reviewer: approved (79ms, $0.0023)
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
          "summary": "Looks right.",
          "questions": [
            "Which currency?"
          ]
        },
        "warnings": [],
        "files": [
          "a.js"
        ],
        "checks": [],
        "checkedTree": "1ffb09eca8b67151908ca87d6ac0ccc8ea80698c",
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.0060114,
        "totalCost": 0.0060114,
        "setbacks": {
          "step": 3,
          "baseFails": 0,
          "checks": 0,
          "silence": 0
        },
        "approved": {
          "review": [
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
          }
        },
        "leftAt": "e4a231fa17eff7875debccd3caf220954ddbae97"
      },
      "pending": {
        "from": "review",
        "patch": {
          "status": "testing"
        },
        "note": "Looks right.",
        "findings": {
          "run": "20261225T185812516Z-S-001-code-reviewer-6119",
          "role": "code-reviewer",
          "bugs": [],
          "ideas": [],
          "questions": [
            "Which currency?"
          ]
        }
      }
    }
  "{{checkout}}/.ralph/transcripts.log": |
    6301 20261225T185812177Z-S-001-fullstack-developer-5680
    6301 20261225T185812177Z-S-001-fullstack-developer-5680
    4360 20261225T185812516Z-S-001-code-reviewer-6119
  "{{checkout}}/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: review
        acceptance:
          - S-001 works
  "{{worktrees}}/S-001/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-001
  "{{worktrees}}/S-001/a.js": |
    a
  "{{worktrees}}/S-001/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: todo
        acceptance:
          - S-001 works
indexes:
  "{{checkout}}": |
    100644 f28cc91ff0357955b44db8b43fde63b49654ab7a 0	agent/backlog.yaml
  "{{worktrees}}/S-001": |
    100644 78981922613b2afb6025042ff6bd878ac1994e85 0	a.js
    100644 f28cc91ff0357955b44db8b43fde63b49654ab7a 0	agent/backlog.yaml
objects:
  15a1398b1ae8679dae8192628a1fc0d58b7f54d0:
    tree: |
      040000 tree 36b4c26c2ff806b8e8d5f8b602f06b6d401b77ea	agent
  1ffb09eca8b67151908ca87d6ac0ccc8ea80698c:
    tree: |
      100644 blob 78981922613b2afb6025042ff6bd878ac1994e85	a.js
      040000 tree 36b4c26c2ff806b8e8d5f8b602f06b6d401b77ea	agent
  36b4c26c2ff806b8e8d5f8b602f06b6d401b77ea:
    tree: |
      100644 blob f28cc91ff0357955b44db8b43fde63b49654ab7a	backlog.yaml
  3c23f25c41867fcbde98f3400495fb317cd03baf:
    commit: |
      tree 15a1398b1ae8679dae8192628a1fc0d58b7f54d0
      author test <test@example.com> 1798225091 +0000
      committer test <test@example.com> 1798225091 +0000

      Start
  78981922613b2afb6025042ff6bd878ac1994e85:
    blob: |
      a
  e4a231fa17eff7875debccd3caf220954ddbae97:
    commit: |
      tree 1ffb09eca8b67151908ca87d6ac0ccc8ea80698c
      parent 3c23f25c41867fcbde98f3400495fb317cd03baf
      author test <test@example.com> 1798225092 +0000
      committer test <test@example.com> 1798225092 +0000

      Checkpoint of S-001
  f28cc91ff0357955b44db8b43fde63b49654ab7a:
    blob: |
      project: shop
      stories:
        - id: S-001
          title: Title of S-001
          status: todo
          acceptance:
            - S-001 works
modified: {}
