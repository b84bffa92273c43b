# Frozen by test/upgrade/samples.freeze.ts. Never edit it.
files:
  "{{checkout}}/.git/HEAD": |
    ref: refs/heads/main
  "{{checkout}}/.git/ORIG_HEAD": |
    cf9da434335a04cc7bb673aa12f007a9a7bad13e
  "{{checkout}}/.git/config": |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  "{{checkout}}/.git/refs/heads/S-001": |
    7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6
  "{{checkout}}/.git/refs/heads/S-003": |
    ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc
  "{{checkout}}/.git/refs/heads/S-004": |
    da4bc4692f2828f94581a81ab08b5c3faf2bf4bf
  "{{checkout}}/.git/refs/heads/ask-1": |
    5151d9238bcee6c49f5f285e00cf22856c8915d8
  "{{checkout}}/.git/refs/heads/main": |
    da4bc4692f2828f94581a81ab08b5c3faf2bf4bf
  "{{checkout}}/.git/worktrees/S-001/HEAD": |
    ref: refs/heads/S-001
  "{{checkout}}/.git/worktrees/S-001/ORIG_HEAD": |
    cf9da434335a04cc7bb673aa12f007a9a7bad13e
  "{{checkout}}/.git/worktrees/S-001/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-001/gitdir": |
    {{worktrees}}/S-001/.git
  "{{checkout}}/.git/worktrees/S-001/ralph-tui.json": '{"generated":[],"fork":"cf9da434335a04cc7bb673aa12f007a9a7bad13e","leftAt":"7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6"}'
  "{{checkout}}/.git/worktrees/S-003/HEAD": |
    ref: refs/heads/S-003
  "{{checkout}}/.git/worktrees/S-003/ORIG_HEAD": |
    da4bc4692f2828f94581a81ab08b5c3faf2bf4bf
  "{{checkout}}/.git/worktrees/S-003/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-003/gitdir": |
    {{worktrees}}/S-003/.git
  "{{checkout}}/.git/worktrees/S-003/ralph-tui.json": '{"generated":[],"fork":"da4bc4692f2828f94581a81ab08b5c3faf2bf4bf","edited":[],"leftAt":"ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc"}'
  "{{checkout}}/.git/worktrees/S-004/HEAD": |
    ref: refs/heads/S-004
  "{{checkout}}/.git/worktrees/S-004/ORIG_HEAD": |
    da4bc4692f2828f94581a81ab08b5c3faf2bf4bf
  "{{checkout}}/.git/worktrees/S-004/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-004/gitdir": |
    {{worktrees}}/S-004/.git
  "{{checkout}}/.git/worktrees/S-004/ralph-tui.json": '{"generated":[],"fork":"da4bc4692f2828f94581a81ab08b5c3faf2bf4bf","edited":[],"leftAt":"da4bc4692f2828f94581a81ab08b5c3faf2bf4bf"}'
  "{{checkout}}/.git/worktrees/ask-1/HEAD": |
    ref: refs/heads/ask-1
  "{{checkout}}/.git/worktrees/ask-1/ORIG_HEAD": |
    cf9da434335a04cc7bb673aa12f007a9a7bad13e
  "{{checkout}}/.git/worktrees/ask-1/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/ask-1/gitdir": |
    {{worktrees}}/ask-1/.git
  "{{checkout}}/.git/worktrees/ask-1/ralph-tui.json": '{"generated":[],"fork":"cf9da434335a04cc7bb673aa12f007a9a7bad13e"}'
  "{{checkout}}/.ralph-temp/.gitignore": |
    *
  "{{checkout}}/.ralph-temp/loop.json": '{"v":1,"state":"stopped","active":[],"asks":[],"holds":{"S-003":{"status":"testing","reason":"Your uncommitted held.js would be overwritten. Commit it, move it, or stash it alone (`git stash push -u -- FILE`), and the story lands by itself."},"S-004":{"status":"in_progress","reason":"Its plan waits for approval. Read .ralph/tasks/S-004/PLAN.md, then run `ralph-tui approve S-004` or `ralph-tui revise S-004 TEXT`."}},"errands":[{"id":"ask-1","request":"Add a file","answer":"Added it.","files":["asked.js"]}],"proposals":[],"cost":0.023680790000000004,"session":{"pid":12077,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-4HXqma/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]},"notice":{"ts":"2026-12-25T18:58:13.890Z","text":"1 story will wait for you to approve a plan (S-004). `plan_approval: auto` in ralph.yaml, or --ci --yes, approves reviewed plans."},"reason":"3 stories wait for a person","last":{"todos":[],"context":{"tokens":1831,"messages":2},"compactions":[],"truncations":0,"usage":{"input":3,"output":37,"cacheRead":1704,"cacheWrite":87},"cost":0.0007639,"story":"S-004","stage":"review_plan","role":"plan-reviewer","model":"claude-sonnet-5-6","attempt":1,"storyCost":0.00340119,"startedAt":"2026-12-25T18:58:15.479Z","delegated":{"keptBytes":1737,"returnedBytes":102}},"carried":{"S-004":{"keptBytes":1737,"returnedBytes":102}},"exit":3}'
  "{{checkout}}/.ralph/.gitignore": |
    *
  "{{checkout}}/.ralph/errands/ask-1.json": |
    {
      "v": 1,
      "id": "ask-1",
      "request": "Add a file",
      "answer": "Added it.",
      "files": [
        "asked.js"
      ],
      "state": "open",
      "answered": true,
      "keepsChanges": true
    }
  "{{checkout}}/.ralph/journal.jsonl": |
    {"v":1,"ts":"2026-12-25T18:58:13.304Z","type":"loop.start","pid":12046,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-fi5RMh/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]}
    {"v":1,"ts":"2026-12-25T18:58:13.341Z","type":"stage.start","stage":"errand","role":"assistant","model":"claude-sonnet-5-6","attempt":1,"storyCost":0,"story":"ask-1","run":"20261225T185813336Z-ask-1-assistant-91c8"}
    {"v":1,"ts":"2026-12-25T18:58:13.437Z","type":"model.usage","model":"claude-sonnet-5-6","usage":{"input":3,"output":34,"cacheRead":4217,"cacheWrite":49},"cost":0.0008902000000000001,"story":"ask-1","run":"20261225T185813336Z-ask-1-assistant-91c8"}
    {"v":1,"ts":"2026-12-25T18:58:13.446Z","type":"permission.decision","tool":"write_file","subject":"asked.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"ask-1","run":"20261225T185813336Z-ask-1-assistant-91c8"}
    {"v":1,"ts":"2026-12-25T18:58:13.458Z","type":"model.usage","model":"claude-sonnet-5-6","usage":{"input":3,"output":36,"cacheRead":4307,"cacheWrite":35},"cost":0.0008842,"story":"ask-1","run":"20261225T185813336Z-ask-1-assistant-91c8"}
    {"v":1,"ts":"2026-12-25T18:58:13.465Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"ask-1","run":"20261225T185813336Z-ask-1-assistant-91c8"}
    {"v":1,"ts":"2026-12-25T18:58:13.466Z","type":"stage.end","stage":"errand","role":"assistant","result":"complete","verdict":{"verdict":"complete","summary":"Added it."},"cost":0.0017744000000000002,"usage":{"input":6,"output":70,"cacheRead":8524,"cacheWrite":84},"ms":125,"story":"ask-1","run":"20261225T185813336Z-ask-1-assistant-91c8"}
    {"v":1,"ts":"2026-12-25T18:58:13.493Z","type":"stage.checkpoint","story":"ask-1","commit":"5151d9238bcee6c49f5f285e00cf22856c8915d8","files":["asked.js"]}
    {"v":1,"ts":"2026-12-25T18:58:13.498Z","type":"errand.answered","story":"ask-1","id":"ask-1","request":"Add a file","answer":"Added it.","files":["asked.js"]}
    {"v":1,"ts":"2026-12-25T18:58:13.501Z","type":"loop.end","reason":"done","exit":0,"report":{"landed":[],"blocked":[],"waiting":[],"toAccept":[],"wantedRules":[],"cost":0.0017744000000000002}}
    {"v":1,"ts":"2026-12-25T18:58:13.884Z","type":"loop.start","pid":12077,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-4HXqma/loop.sock","concurrency":1,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":[]}
    {"v":1,"ts":"2026-12-25T18:58:13.890Z","type":"notice","level":"warning","text":"1 story will wait for you to approve a plan (S-004). `plan_approval: auto` in ralph.yaml, or --ci --yes, approves reviewed plans."}
    {"v":1,"ts":"2026-12-25T18:58:13.891Z","type":"errand.answered","story":"ask-1","id":"ask-1","request":"Add a file","answer":"Added it.","files":["asked.js"]}
    {"v":1,"ts":"2026-12-25T18:58:13.892Z","type":"loop.state","state":"running"}
    {"v":1,"ts":"2026-12-25T18:58:13.920Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"}
    {"v":1,"ts":"2026-12-25T18:58:13.923Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:13.970Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652"}
    {"v":1,"ts":"2026-12-25T18:58:14.120Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":34,"cacheRead":4192,"cacheWrite":94},"cost":0.0020004000000000003,"story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652"}
    {"v":1,"ts":"2026-12-25T18:58:14.131Z","type":"permission.decision","tool":"write_file","subject":"half.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652"}
    {"v":1,"ts":"2026-12-25T18:58:14.150Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":45,"cacheRead":4327,"cacheWrite":34},"cost":0.0019474000000000002,"story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652"}
    {"v":1,"ts":"2026-12-25T18:58:14.160Z","type":"permission.decision","tool":"submit_verdict","subject":"blocked","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652"}
    {"v":1,"ts":"2026-12-25T18:58:14.190Z","type":"stage.checkpoint","story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652","commit":"7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6","files":["half.js"]}
    {"v":1,"ts":"2026-12-25T18:58:14.198Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"blocked","verdict":{"verdict":"blocked","summary":"Cannot go on.","blocked_reason":"Which table?"},"cost":0.0039478000000000004,"usage":{"input":6,"output":79,"cacheRead":8519,"cacheWrite":128},"ms":228,"story":"S-001","run":"20261225T185813960Z-S-001-fullstack-developer-a652"}
    {"v":1,"ts":"2026-12-25T18:58:14.208Z","type":"story.transition","story":"S-001","from":"in_progress","to":"blocked","note":"Which table?"}
    {"v":1,"ts":"2026-12-25T18:58:14.210Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:14.217Z","type":"story.transition","story":"S-002","from":"todo","to":"in_progress","note":"Title of S-002"}
    {"v":1,"ts":"2026-12-25T18:58:14.218Z","type":"stage.applied","story":"S-002"}
    {"v":1,"ts":"2026-12-25T18:58:14.261Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43"}
    {"v":1,"ts":"2026-12-25T18:58:14.286Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":34,"cacheRead":4192,"cacheWrite":94},"cost":0.0020004000000000003,"story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43"}
    {"v":1,"ts":"2026-12-25T18:58:14.291Z","type":"permission.decision","tool":"write_file","subject":"landed.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43"}
    {"v":1,"ts":"2026-12-25T18:58:14.303Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4327,"cacheWrite":35},"cost":0.0017924,"story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43"}
    {"v":1,"ts":"2026-12-25T18:58:14.309Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43"}
    {"v":1,"ts":"2026-12-25T18:58:14.349Z","type":"stage.checkpoint","story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43","commit":"35727a707b280f423bce9313dabb80b4a06f2fe1","files":["landed.js"]}
    {"v":1,"ts":"2026-12-25T18:58:14.413Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0037928000000000003,"usage":{"input":6,"output":71,"cacheRead":8519,"cacheWrite":129},"ms":152,"story":"S-002","run":"20261225T185814253Z-S-002-fullstack-developer-af43"}
    {"v":1,"ts":"2026-12-25T18:58:14.424Z","type":"story.transition","story":"S-002","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:14.427Z","type":"stage.applied","story":"S-002"}
    {"v":1,"ts":"2026-12-25T18:58:14.452Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0037928000000000003,"story":"S-002","run":"20261225T185814445Z-S-002-code-reviewer-8469"}
    {"v":1,"ts":"2026-12-25T18:58:14.497Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":169},"cost":0.0021388,"story":"S-002","run":"20261225T185814445Z-S-002-code-reviewer-8469"}
    {"v":1,"ts":"2026-12-25T18:58:14.504Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-002","run":"20261225T185814445Z-S-002-code-reviewer-8469"}
    {"v":1,"ts":"2026-12-25T18:58:14.521Z","type":"stage.end","stage":"review","role":"code-reviewer","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0021388,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":169},"ms":69,"story":"S-002","run":"20261225T185814445Z-S-002-code-reviewer-8469"}
    {"v":1,"ts":"2026-12-25T18:58:14.533Z","type":"story.transition","story":"S-002","from":"review","to":"testing","note":"Looks right."}
    {"v":1,"ts":"2026-12-25T18:58:14.536Z","type":"stage.applied","story":"S-002"}
    {"v":1,"ts":"2026-12-25T18:58:14.555Z","type":"stage.start","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.0059316,"story":"S-002","run":"20261225T185814548Z-S-002-qa-expert-3421"}
    {"v":1,"ts":"2026-12-25T18:58:14.595Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":179},"cost":0.0022494,"story":"S-002","run":"20261225T185814548Z-S-002-qa-expert-3421"}
    {"v":1,"ts":"2026-12-25T18:58:14.599Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-002","run":"20261225T185814548Z-S-002-qa-expert-3421"}
    {"v":1,"ts":"2026-12-25T18:58:14.616Z","type":"stage.end","stage":"qa","role":"qa-expert","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0022494,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":179},"ms":61,"story":"S-002","run":"20261225T185814548Z-S-002-qa-expert-3421"}
    {"v":1,"ts":"2026-12-25T18:58:14.639Z","type":"landing.start","story":"S-002","storyCost":0.008181}
    {"v":1,"ts":"2026-12-25T18:58:14.748Z","type":"landing.end","story":"S-002"}
    {"v":1,"ts":"2026-12-25T18:58:14.749Z","type":"story.landed","story":"S-002","commit":"da4bc4692f2828f94581a81ab08b5c3faf2bf4bf"}
    {"v":1,"ts":"2026-12-25T18:58:14.755Z","type":"story.transition","story":"S-002","from":"testing","to":"uat","note":""}
    {"v":1,"ts":"2026-12-25T18:58:14.756Z","type":"stage.applied","story":"S-002"}
    {"v":1,"ts":"2026-12-25T18:58:14.780Z","type":"story.transition","story":"S-003","from":"todo","to":"in_progress","note":"Title of S-003"}
    {"v":1,"ts":"2026-12-25T18:58:14.782Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:14.817Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3"}
    {"v":1,"ts":"2026-12-25T18:58:14.860Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":33,"cacheRead":4192,"cacheWrite":94},"cost":0.0019804,"story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3"}
    {"v":1,"ts":"2026-12-25T18:58:14.881Z","type":"permission.decision","tool":"write_file","subject":"held.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3"}
    {"v":1,"ts":"2026-12-25T18:58:14.909Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4326,"cacheWrite":35},"cost":0.0017922,"story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3"}
    {"v":1,"ts":"2026-12-25T18:58:14.914Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3"}
    {"v":1,"ts":"2026-12-25T18:58:14.939Z","type":"stage.checkpoint","story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3","commit":"ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc","files":["held.js"]}
    {"v":1,"ts":"2026-12-25T18:58:14.983Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0037726,"usage":{"input":6,"output":70,"cacheRead":8518,"cacheWrite":129},"ms":166,"story":"S-003","run":"20261225T185814813Z-S-003-fullstack-developer-28e3"}
    {"v":1,"ts":"2026-12-25T18:58:14.992Z","type":"story.transition","story":"S-003","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:14.994Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:15.012Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0037726,"story":"S-003","run":"20261225T185815007Z-S-003-code-reviewer-6a98"}
    {"v":1,"ts":"2026-12-25T18:58:15.041Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":168},"cost":0.0021338000000000004,"story":"S-003","run":"20261225T185815007Z-S-003-code-reviewer-6a98"}
    {"v":1,"ts":"2026-12-25T18:58:15.044Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-003","run":"20261225T185815007Z-S-003-code-reviewer-6a98"}
    {"v":1,"ts":"2026-12-25T18:58:15.056Z","type":"stage.end","stage":"review","role":"code-reviewer","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0021338000000000004,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":168},"ms":44,"story":"S-003","run":"20261225T185815007Z-S-003-code-reviewer-6a98"}
    {"v":1,"ts":"2026-12-25T18:58:15.063Z","type":"story.transition","story":"S-003","from":"review","to":"testing","note":"Looks right."}
    {"v":1,"ts":"2026-12-25T18:58:15.065Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:15.082Z","type":"stage.start","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.005906400000000001,"story":"S-003","run":"20261225T185815075Z-S-003-qa-expert-eed7"}
    {"v":1,"ts":"2026-12-25T18:58:15.125Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":178},"cost":0.0022444,"story":"S-003","run":"20261225T185815075Z-S-003-qa-expert-eed7"}
    {"v":1,"ts":"2026-12-25T18:58:15.132Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-003","run":"20261225T185815075Z-S-003-qa-expert-eed7"}
    {"v":1,"ts":"2026-12-25T18:58:15.145Z","type":"stage.end","stage":"qa","role":"qa-expert","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0022444,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":178},"ms":63,"story":"S-003","run":"20261225T185815075Z-S-003-qa-expert-eed7"}
    {"v":1,"ts":"2026-12-25T18:58:15.162Z","type":"story.held","story":"S-003","status":"testing","reason":"Your uncommitted held.js would be overwritten. Commit it, move it, or stash it alone (`git stash push -u -- FILE`), and the story lands by itself."}
    {"v":1,"ts":"2026-12-25T18:58:15.181Z","type":"story.transition","story":"S-004","from":"todo","to":"in_progress","note":"Title of S-004"}
    {"v":1,"ts":"2026-12-25T18:58:15.183Z","type":"stage.applied","story":"S-004"}
    {"v":1,"ts":"2026-12-25T18:58:15.221Z","type":"stage.start","stage":"analyse","role":"problem-analyst","model":"claude-sonnet-5-6","attempt":1,"storyCost":0,"story":"S-004","run":"20261225T185815219Z-S-004-problem-analyst-ae9a"}
    {"v":1,"ts":"2026-12-25T18:58:15.239Z","type":"model.usage","model":"claude-sonnet-5-6","usage":{"input":3,"output":44,"cacheRead":1814,"cacheWrite":67},"cost":0.0007949,"story":"S-004","run":"20261225T185815219Z-S-004-problem-analyst-ae9a"}
    {"v":1,"ts":"2026-12-25T18:58:15.242Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185815219Z-S-004-problem-analyst-ae9a"}
    {"v":1,"ts":"2026-12-25T18:58:15.255Z","type":"context.delegated","role":"problem-analyst","keptBytes":278,"returnedBytes":15,"story":"S-004","run":"20261225T185815219Z-S-004-problem-analyst-ae9a"}
    {"v":1,"ts":"2026-12-25T18:58:15.259Z","type":"stage.end","stage":"analyse","role":"problem-analyst","result":"complete","verdict":{"verdict":"complete","summary":"Did the work.","report":"Nobody can pay."},"cost":0.0007949,"usage":{"input":3,"output":44,"cacheRead":1814,"cacheWrite":67},"ms":38,"story":"S-004","run":"20261225T185815219Z-S-004-problem-analyst-ae9a"}
    {"v":1,"ts":"2026-12-25T18:58:15.288Z","type":"stage.start","stage":"explore","role":"explore","model":"claude-haiku-5-5","attempt":1,"storyCost":0.0007949,"story":"S-004","run":"20261225T185815283Z-S-004-explore-3bc8"}
    {"v":1,"ts":"2026-12-25T18:58:15.317Z","type":"model.usage","model":"claude-haiku-5-5","usage":{"input":3,"output":37,"cacheRead":1699,"cacheWrite":105},"cost":0.00004891500000000001,"story":"S-004","run":"20261225T185815283Z-S-004-explore-3bc8"}
    {"v":1,"ts":"2026-12-25T18:58:15.321Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185815283Z-S-004-explore-3bc8"}
    {"v":1,"ts":"2026-12-25T18:58:15.337Z","type":"context.delegated","role":"explore","keptBytes":393,"returnedBytes":13,"story":"S-004","run":"20261225T185815283Z-S-004-explore-3bc8"}
    {"v":1,"ts":"2026-12-25T18:58:15.340Z","type":"stage.end","stage":"explore","role":"explore","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.00004891500000000001,"usage":{"input":3,"output":37,"cacheRead":1699,"cacheWrite":105},"ms":52,"story":"S-004","run":"20261225T185815283Z-S-004-explore-3bc8"}
    {"v":1,"ts":"2026-12-25T18:58:15.367Z","type":"stage.start","stage":"load","role":"context-loader","model":"claude-haiku-5-5","attempt":1,"storyCost":0.0008438149999999999,"story":"S-004","run":"20261225T185815364Z-S-004-context-loader-2b2e"}
    {"v":1,"ts":"2026-12-25T18:58:15.384Z","type":"model.usage","model":"claude-haiku-5-5","usage":{"input":3,"output":47,"cacheRead":1705,"cacheWrite":85},"cost":0.000051475000000000004,"story":"S-004","run":"20261225T185815364Z-S-004-context-loader-2b2e"}
    {"v":1,"ts":"2026-12-25T18:58:15.388Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185815364Z-S-004-context-loader-2b2e"}
    {"v":1,"ts":"2026-12-25T18:58:15.399Z","type":"context.delegated","role":"context-loader","keptBytes":355,"returnedBytes":27,"story":"S-004","run":"20261225T185815364Z-S-004-context-loader-2b2e"}
    {"v":1,"ts":"2026-12-25T18:58:15.402Z","type":"stage.end","stage":"load","role":"context-loader","result":"complete","verdict":{"verdict":"complete","summary":"Did the work.","report":"Nothing takes payments yet."},"cost":0.000051475000000000004,"usage":{"input":3,"output":47,"cacheRead":1705,"cacheWrite":85},"ms":35,"story":"S-004","run":"20261225T185815364Z-S-004-context-loader-2b2e"}
    {"v":1,"ts":"2026-12-25T18:58:15.420Z","type":"stage.start","stage":"plan","role":"planner","model":"claude-opus-5-6","attempt":1,"storyCost":0.00089529,"story":"S-004","run":"20261225T185815418Z-S-004-planner-844c"}
    {"v":1,"ts":"2026-12-25T18:58:15.440Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":44,"cacheRead":1800,"cacheWrite":98},"cost":0.001742,"story":"S-004","run":"20261225T185815418Z-S-004-planner-844c"}
    {"v":1,"ts":"2026-12-25T18:58:15.444Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185815418Z-S-004-planner-844c"}
    {"v":1,"ts":"2026-12-25T18:58:15.456Z","type":"context.delegated","role":"planner","keptBytes":391,"returnedBytes":16,"story":"S-004","run":"20261225T185815418Z-S-004-planner-844c"}
    {"v":1,"ts":"2026-12-25T18:58:15.458Z","type":"stage.end","stage":"plan","role":"planner","result":"complete","verdict":{"verdict":"complete","summary":"Did the work.","report":"1. Use webhooks."},"cost":0.001742,"usage":{"input":3,"output":44,"cacheRead":1800,"cacheWrite":98},"ms":38,"story":"S-004","run":"20261225T185815418Z-S-004-planner-844c"}
    {"v":1,"ts":"2026-12-25T18:58:15.479Z","type":"stage.start","stage":"review_plan","role":"plan-reviewer","model":"claude-sonnet-5-6","attempt":1,"storyCost":0.00263729,"story":"S-004","run":"20261225T185815476Z-S-004-plan-reviewer-acb4"}
    {"v":1,"ts":"2026-12-25T18:58:15.499Z","type":"model.usage","model":"claude-sonnet-5-6","usage":{"input":3,"output":37,"cacheRead":1704,"cacheWrite":87},"cost":0.0007639,"story":"S-004","run":"20261225T185815476Z-S-004-plan-reviewer-acb4"}
    {"v":1,"ts":"2026-12-25T18:58:15.502Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185815476Z-S-004-plan-reviewer-acb4"}
    {"v":1,"ts":"2026-12-25T18:58:15.518Z","type":"context.delegated","role":"plan-reviewer","keptBytes":320,"returnedBytes":31,"story":"S-004","run":"20261225T185815476Z-S-004-plan-reviewer-acb4"}
    {"v":1,"ts":"2026-12-25T18:58:15.521Z","type":"stage.end","stage":"review_plan","role":"plan-reviewer","result":"approved","verdict":{"verdict":"approved","summary":"Looks right."},"cost":0.0007639,"usage":{"input":3,"output":37,"cacheRead":1704,"cacheWrite":87},"ms":42,"story":"S-004","run":"20261225T185815476Z-S-004-plan-reviewer-acb4"}
    {"v":1,"ts":"2026-12-25T18:58:15.526Z","type":"plan.ready","story":"S-004","file":"{{checkout}}/.ralph/tasks/S-004/PLAN.md"}
    {"v":1,"ts":"2026-12-25T18:58:15.529Z","type":"story.held","story":"S-004","status":"in_progress","reason":"Its plan waits for approval. Read .ralph/tasks/S-004/PLAN.md, then run `ralph-tui approve S-004` or `ralph-tui revise S-004 TEXT`."}
    {"v":1,"ts":"2026-12-25T18:58:15.540Z","type":"loop.idle","reason":"3 stories wait for a person"}
    {"v":1,"ts":"2026-12-25T18:58:15.542Z","type":"loop.end","reason":"3 stories wait for a person","exit":3,"report":{"landed":[{"id":"S-002","title":"Title of S-002","commit":"da4bc4692f2828f94581a81ab08b5c3faf2bf4bf"}],"blocked":[{"id":"S-001","reason":"Which table?"}],"waiting":[{"id":"S-003","reason":"Your uncommitted held.js would be overwritten. Commit it, move it, or stash it alone (`git stash push -u -- FILE`), and the story lands by itself."},{"id":"S-004","reason":"Its plan waits for approval. Read .ralph/tasks/S-004/PLAN.md, then run `ralph-tui approve S-004` or `ralph-tui revise S-004 TEXT`."}],"toAccept":["S-002"],"wantedRules":[],"cost":0.023680790000000004}}
  "{{checkout}}/.ralph/runs/20261225T185813336Z-ask-1-assistant-91c8/.facts.json": '{"run":"20261225T185813336Z-ask-1-assistant-91c8","story":"ask-1","stage":"errand","role":"assistant","model":"claude-sonnet-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:13.341Z","activeSince":"2026-12-25T18:58:13.341Z","lastSeen":"2026-12-25T18:58:13.466Z","ms":125,"usage":{"input":6,"output":70,"cacheRead":8524,"cacheWrite":84},"cost":0.0017744000000000002,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Added it."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185813960Z-S-001-fullstack-developer-a652/.facts.json": '{"run":"20261225T185813960Z-S-001-fullstack-developer-a652","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:13.970Z","activeSince":"2026-12-25T18:58:13.970Z","lastSeen":"2026-12-25T18:58:14.198Z","ms":228,"usage":{"input":6,"output":79,"cacheRead":8519,"cacheWrite":128},"cost":0.0039478000000000004,"spoke":false,"todos":[],"commits":["7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6"],"files":["half.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"blocked","summary":"Cannot go on.","blocked_reason":"Which table?"},"result":"blocked"}'
  "{{checkout}}/.ralph/runs/20261225T185814253Z-S-002-fullstack-developer-af43/.facts.json": '{"run":"20261225T185814253Z-S-002-fullstack-developer-af43","story":"S-002","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.261Z","activeSince":"2026-12-25T18:58:14.261Z","lastSeen":"2026-12-25T18:58:14.413Z","ms":152,"usage":{"input":6,"output":71,"cacheRead":8519,"cacheWrite":129},"cost":0.0037928000000000003,"spoke":false,"todos":[],"commits":["35727a707b280f423bce9313dabb80b4a06f2fe1"],"files":["landed.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185814445Z-S-002-code-reviewer-8469/.facts.json": '{"run":"20261225T185814445Z-S-002-code-reviewer-8469","story":"S-002","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.452Z","activeSince":"2026-12-25T18:58:14.452Z","lastSeen":"2026-12-25T18:58:14.521Z","ms":69,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":169},"cost":0.0021388,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/runs/20261225T185814548Z-S-002-qa-expert-3421/.facts.json": '{"run":"20261225T185814548Z-S-002-qa-expert-3421","story":"S-002","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.555Z","activeSince":"2026-12-25T18:58:14.555Z","lastSeen":"2026-12-25T18:58:14.616Z","ms":61,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":179},"cost":0.0022494,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/runs/20261225T185814813Z-S-003-fullstack-developer-28e3/.facts.json": '{"run":"20261225T185814813Z-S-003-fullstack-developer-28e3","story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.817Z","activeSince":"2026-12-25T18:58:14.817Z","lastSeen":"2026-12-25T18:58:14.983Z","ms":166,"usage":{"input":6,"output":70,"cacheRead":8518,"cacheWrite":129},"cost":0.0037726,"spoke":false,"todos":[],"commits":["ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc"],"files":["held.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185815007Z-S-003-code-reviewer-6a98/.facts.json": '{"run":"20261225T185815007Z-S-003-code-reviewer-6a98","story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.012Z","activeSince":"2026-12-25T18:58:15.012Z","lastSeen":"2026-12-25T18:58:15.056Z","ms":44,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":168},"cost":0.0021338000000000004,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/runs/20261225T185815075Z-S-003-qa-expert-eed7/.facts.json": '{"run":"20261225T185815075Z-S-003-qa-expert-eed7","story":"S-003","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.082Z","activeSince":"2026-12-25T18:58:15.082Z","lastSeen":"2026-12-25T18:58:15.145Z","ms":63,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":178},"cost":0.0022444,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/runs/20261225T185815219Z-S-004-problem-analyst-ae9a/.facts.json": '{"run":"20261225T185815219Z-S-004-problem-analyst-ae9a","story":"S-004","stage":"analyse","role":"problem-analyst","model":"claude-sonnet-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.221Z","activeSince":"2026-12-25T18:58:15.221Z","lastSeen":"2026-12-25T18:58:15.259Z","ms":38,"usage":{"input":3,"output":44,"cacheRead":1814,"cacheWrite":67},"cost":0.0007949,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work.","report":"Nobody can pay."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185815283Z-S-004-explore-3bc8/.facts.json": '{"run":"20261225T185815283Z-S-004-explore-3bc8","story":"S-004","stage":"explore","role":"explore","model":"claude-haiku-5-5","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.288Z","activeSince":"2026-12-25T18:58:15.288Z","lastSeen":"2026-12-25T18:58:15.340Z","ms":52,"usage":{"input":3,"output":37,"cacheRead":1699,"cacheWrite":105},"cost":0.00004891500000000001,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185815364Z-S-004-context-loader-2b2e/.facts.json": '{"run":"20261225T185815364Z-S-004-context-loader-2b2e","story":"S-004","stage":"load","role":"context-loader","model":"claude-haiku-5-5","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.367Z","activeSince":"2026-12-25T18:58:15.367Z","lastSeen":"2026-12-25T18:58:15.402Z","ms":35,"usage":{"input":3,"output":47,"cacheRead":1705,"cacheWrite":85},"cost":0.000051475000000000004,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work.","report":"Nothing takes payments yet."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185815418Z-S-004-planner-844c/.facts.json": '{"run":"20261225T185815418Z-S-004-planner-844c","story":"S-004","stage":"plan","role":"planner","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.420Z","activeSince":"2026-12-25T18:58:15.420Z","lastSeen":"2026-12-25T18:58:15.458Z","ms":38,"usage":{"input":3,"output":44,"cacheRead":1800,"cacheWrite":98},"cost":0.001742,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work.","report":"1. Use webhooks."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185815476Z-S-004-plan-reviewer-acb4/.facts.json": '{"run":"20261225T185815476Z-S-004-plan-reviewer-acb4","story":"S-004","stage":"review_plan","role":"plan-reviewer","model":"claude-sonnet-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.479Z","activeSince":"2026-12-25T18:58:15.479Z","lastSeen":"2026-12-25T18:58:15.521Z","ms":42,"usage":{"input":3,"output":37,"cacheRead":1704,"cacheWrite":87},"cost":0.0007639,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"}'
  "{{checkout}}/.ralph/tasks/S-001/.facts.json": '{"id":"S-001","history":[{"v":1,"ts":"2026-12-25T18:58:13.920Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"},{"type":"run","run":"20261225T185813960Z-S-001-fullstack-developer-a652","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:13.970Z","activeSince":"2026-12-25T18:58:13.970Z","lastSeen":"2026-12-25T18:58:14.198Z","ms":228,"usage":{"input":6,"output":79,"cacheRead":8519,"cacheWrite":128},"cost":0.0039478000000000004,"spoke":false,"todos":[],"commits":["7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6"],"files":["half.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"blocked","summary":"Cannot go on.","blocked_reason":"Which table?"},"result":"blocked"},{"v":1,"ts":"2026-12-25T18:58:14.208Z","type":"story.transition","story":"S-001","from":"in_progress","to":"blocked","note":"Which table?"}],"goal":{"title":"Title of S-001","description":"","acceptance":["S-001 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-001/ACTIVE-CONTEXT.md": |
    # Active context: S-001

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-001/CHANGELOG.md": |
    # Changes: S-001

    ## 2026-12-25T18:58:13.970Z fullstack-developer

    > Cannot go on.

    - `half.js`

    Checkpoint: `7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6`
  "{{checkout}}/.ralph/tasks/S-001/PLAN.md": |
    # Plan: S-001

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-001/README.md": |
    # S-001: Title of S-001

    - Started: 2026-12-25T18:58:13.920Z
    - Last activity: 2026-12-25T18:58:14.208Z
    - The loop last moved it to: blocked
    - Spent: 228ms and $0.0039 in 1 agent run

    ## Goal

    - S-001 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:13.920Z

    > Title of S-001

    ### 2026-12-25T18:58:13.970Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185813960Z-S-001-fullstack-developer-a652/).

    > Cannot go on.

    Result: blocked (228ms, $0.0039).

    Blocked:

    > Which table?

    **in_progress → blocked** at 2026-12-25T18:58:14.208Z
  "{{checkout}}/.ralph/tasks/S-001/TIMELINE.md": |
    - 2026-12-25T18:58:13.920Z todo → in_progress: Title of S-001
    - 2026-12-25T18:58:13.970Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:14.190Z saved as 7d8fec9: half.js
    - 2026-12-25T18:58:14.198Z fullstack-developer: blocked (228ms, $0.0039)
    - 2026-12-25T18:58:14.208Z in_progress → blocked: Which table?
  "{{checkout}}/.ralph/tasks/S-001/state.json": |
    {
      "v": 1,
      "progress": {
        "warnings": [],
        "files": [],
        "checks": [],
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.0039478000000000004,
        "totalCost": 0.0039478000000000004,
        "setbacks": {
          "step": 1
        },
        "approved": {},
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
          }
        },
        "leftAt": "7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6",
        "ended": "blocked"
      }
    }
  "{{checkout}}/.ralph/tasks/S-002/.facts.json": '{"id":"S-002","history":[{"v":1,"ts":"2026-12-25T18:58:14.217Z","type":"story.transition","story":"S-002","from":"todo","to":"in_progress","note":"Title of S-002"},{"type":"run","run":"20261225T185814253Z-S-002-fullstack-developer-af43","story":"S-002","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.261Z","activeSince":"2026-12-25T18:58:14.261Z","lastSeen":"2026-12-25T18:58:14.413Z","ms":152,"usage":{"input":6,"output":71,"cacheRead":8519,"cacheWrite":129},"cost":0.0037928000000000003,"spoke":false,"todos":[],"commits":["35727a707b280f423bce9313dabb80b4a06f2fe1"],"files":["landed.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:14.424Z","type":"story.transition","story":"S-002","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185814445Z-S-002-code-reviewer-8469","story":"S-002","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.452Z","activeSince":"2026-12-25T18:58:14.452Z","lastSeen":"2026-12-25T18:58:14.521Z","ms":69,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":169},"cost":0.0021388,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:14.533Z","type":"story.transition","story":"S-002","from":"review","to":"testing","note":"Looks right."},{"type":"run","run":"20261225T185814548Z-S-002-qa-expert-3421","story":"S-002","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.555Z","activeSince":"2026-12-25T18:58:14.555Z","lastSeen":"2026-12-25T18:58:14.616Z","ms":61,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":179},"cost":0.0022494,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:14.749Z","type":"story.landed","story":"S-002","commit":"da4bc4692f2828f94581a81ab08b5c3faf2bf4bf"},{"v":1,"ts":"2026-12-25T18:58:14.755Z","type":"story.transition","story":"S-002","from":"testing","to":"uat","note":""}],"goal":{"title":"Title of S-002","description":"","acceptance":["S-002 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-002/ACTIVE-CONTEXT.md": |
    # Active context: S-002

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-002/CHANGELOG.md": |
    # Changes: S-002

    ## 2026-12-25T18:58:14.261Z fullstack-developer

    > Did the work.

    - `landed.js`

    Checkpoint: `35727a707b280f423bce9313dabb80b4a06f2fe1`

    **Landed** as `da4bc4692f2828f94581a81ab08b5c3faf2bf4bf` at 2026-12-25T18:58:14.749Z
  "{{checkout}}/.ralph/tasks/S-002/PLAN.md": |
    # Plan: S-002

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-002/README.md": |
    # S-002: Title of S-002

    - Started: 2026-12-25T18:58:14.217Z
    - Last activity: 2026-12-25T18:58:14.755Z
    - The loop last moved it to: uat
    - Spent: 282ms and $0.0082 in 3 agent runs

    ## Goal

    - S-002 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:14.217Z

    > Title of S-002

    ### 2026-12-25T18:58:14.261Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185814253Z-S-002-fullstack-developer-af43/).

    > Did the work.

    Result: complete (152ms, $0.0038).

    **in_progress → review** at 2026-12-25T18:58:14.424Z

    ### 2026-12-25T18:58:14.452Z code-reviewer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185814445Z-S-002-code-reviewer-8469/).

    > Looks right.

    Result: approved (69ms, $0.0021).

    **review → testing** at 2026-12-25T18:58:14.533Z

    ### 2026-12-25T18:58:14.555Z qa-expert

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185814548Z-S-002-qa-expert-3421/).

    > Looks right.

    Result: approved (61ms, $0.0022).

    **Landed** as `da4bc4692f2828f94581a81ab08b5c3faf2bf4bf` at 2026-12-25T18:58:14.749Z

    **testing → uat** at 2026-12-25T18:58:14.755Z
  "{{checkout}}/.ralph/tasks/S-002/TIMELINE.md": |
    - 2026-12-25T18:58:14.217Z todo → in_progress: Title of S-002
    - 2026-12-25T18:58:14.261Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:14.349Z saved as 35727a7: landed.js
    - 2026-12-25T18:58:14.413Z fullstack-developer: complete (152ms, $0.0038)
    - 2026-12-25T18:58:14.424Z in_progress → review: Did the work.
    - 2026-12-25T18:58:14.452Z code-reviewer starts on claude-opus-5-6
    - 2026-12-25T18:58:14.521Z code-reviewer: approved (69ms, $0.0021)
    - 2026-12-25T18:58:14.533Z review → testing: Looks right.
    - 2026-12-25T18:58:14.555Z qa-expert starts on claude-opus-5-6
    - 2026-12-25T18:58:14.616Z qa-expert: approved (61ms, $0.0022)
    - 2026-12-25T18:58:14.749Z landed as da4bc46
    - 2026-12-25T18:58:14.755Z testing → uat
  "{{checkout}}/.ralph/tasks/S-002/state.json": |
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
          "landed.js"
        ],
        "checks": [],
        "checkedTree": "a9f087b9303edc9b70255be4a22db0a64c1a3fe7",
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.008181,
        "totalCost": 0.008181,
        "setbacks": {
          "step": 4,
          "baseFails": 0,
          "checks": 0,
          "silence": 0
        },
        "approved": {
          "review": [
            "S-002 works"
          ],
          "qa": [
            "S-002 works"
          ]
        },
        "learnings": [],
        "feedback": [],
        "commits": [
          "da4bc4692f2828f94581a81ab08b5c3faf2bf4bf"
        ],
        "mayPlan": true,
        "base": "main",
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
        "leftAt": "35727a707b280f423bce9313dabb80b4a06f2fe1",
        "ended": "landed"
      }
    }
  "{{checkout}}/.ralph/tasks/S-003/.facts.json": '{"id":"S-003","history":[{"v":1,"ts":"2026-12-25T18:58:14.780Z","type":"story.transition","story":"S-003","from":"todo","to":"in_progress","note":"Title of S-003"},{"type":"run","run":"20261225T185814813Z-S-003-fullstack-developer-28e3","story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:14.817Z","activeSince":"2026-12-25T18:58:14.817Z","lastSeen":"2026-12-25T18:58:14.983Z","ms":166,"usage":{"input":6,"output":70,"cacheRead":8518,"cacheWrite":129},"cost":0.0037726,"spoke":false,"todos":[],"commits":["ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc"],"files":["held.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:14.992Z","type":"story.transition","story":"S-003","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185815007Z-S-003-code-reviewer-6a98","story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.012Z","activeSince":"2026-12-25T18:58:15.012Z","lastSeen":"2026-12-25T18:58:15.056Z","ms":44,"usage":{"input":3,"output":37,"cacheRead":2709,"cacheWrite":168},"cost":0.0021338000000000004,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:15.063Z","type":"story.transition","story":"S-003","from":"review","to":"testing","note":"Looks right."},{"type":"run","run":"20261225T185815075Z-S-003-qa-expert-eed7","story":"S-003","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.082Z","activeSince":"2026-12-25T18:58:15.082Z","lastSeen":"2026-12-25T18:58:15.145Z","ms":63,"usage":{"input":3,"output":37,"cacheRead":3012,"cacheWrite":178},"cost":0.0022444,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:15.162Z","type":"story.held","story":"S-003","status":"testing","reason":"Your uncommitted held.js would be overwritten. Commit it, move it, or stash it alone (`git stash push -u -- FILE`), and the story lands by itself."}],"goal":{"title":"Title of S-003","description":"","acceptance":["S-003 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-003/ACTIVE-CONTEXT.md": |
    # Active context: S-003

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-003/CHANGELOG.md": |
    # Changes: S-003

    ## 2026-12-25T18:58:14.817Z fullstack-developer

    > Did the work.

    - `held.js`

    Checkpoint: `ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc`
  "{{checkout}}/.ralph/tasks/S-003/PLAN.md": |
    # Plan: S-003

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-003/README.md": |
    # S-003: Title of S-003

    - Started: 2026-12-25T18:58:14.780Z
    - Last activity: 2026-12-25T18:58:15.162Z
    - The loop last moved it to: testing
    - Spent: 273ms and $0.0082 in 3 agent runs

    ## Goal

    - S-003 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:14.780Z

    > Title of S-003

    ### 2026-12-25T18:58:14.817Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185814813Z-S-003-fullstack-developer-28e3/).

    > Did the work.

    Result: complete (166ms, $0.0038).

    **in_progress → review** at 2026-12-25T18:58:14.992Z

    ### 2026-12-25T18:58:15.012Z code-reviewer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185815007Z-S-003-code-reviewer-6a98/).

    > Looks right.

    Result: approved (44ms, $0.0021).

    **review → testing** at 2026-12-25T18:58:15.063Z

    ### 2026-12-25T18:58:15.082Z qa-expert

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185815075Z-S-003-qa-expert-eed7/).

    > Looks right.

    Result: approved (63ms, $0.0022).

    **Held** at 2026-12-25T18:58:15.162Z

    > Your uncommitted held.js would be overwritten. Commit it, move it, or stash it alone (`git stash push -u -- FILE`), and the story lands by itself.
  "{{checkout}}/.ralph/tasks/S-003/TIMELINE.md": |
    - 2026-12-25T18:58:14.780Z todo → in_progress: Title of S-003
    - 2026-12-25T18:58:14.817Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:14.939Z saved as ae2c1da: held.js
    - 2026-12-25T18:58:14.983Z fullstack-developer: complete (166ms, $0.0038)
    - 2026-12-25T18:58:14.992Z in_progress → review: Did the work.
    - 2026-12-25T18:58:15.012Z code-reviewer starts on claude-opus-5-6
    - 2026-12-25T18:58:15.056Z code-reviewer: approved (44ms, $0.0021)
    - 2026-12-25T18:58:15.063Z review → testing: Looks right.
    - 2026-12-25T18:58:15.082Z qa-expert starts on claude-opus-5-6
    - 2026-12-25T18:58:15.145Z qa-expert: approved (63ms, $0.0022)
    - 2026-12-25T18:58:15.162Z held: Your uncommitted held.js would be overwritten. Commit it, move it, or stash it alone (`git stash push -u -- FILE`), and the story lands by itself.
  "{{checkout}}/.ralph/tasks/S-003/state.json": |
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
          "held.js"
        ],
        "checks": [],
        "checkedTree": "a978760c3df18271911360a852c54c09b4d82d4a",
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.008150800000000001,
        "totalCost": 0.008150800000000001,
        "setbacks": {
          "step": 4,
          "baseFails": 0,
          "checks": 0,
          "silence": 0
        },
        "approved": {
          "review": [
            "S-003 works"
          ],
          "qa": [
            "S-003 works"
          ]
        },
        "learnings": [],
        "feedback": [],
        "commits": [],
        "mayPlan": true,
        "base": "main",
        "worktree": "{{worktrees}}/S-003",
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
        "leftAt": "ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc"
      }
    }
  "{{checkout}}/.ralph/tasks/S-004/.facts.json": '{"id":"S-004","history":[{"v":1,"ts":"2026-12-25T18:58:15.181Z","type":"story.transition","story":"S-004","from":"todo","to":"in_progress","note":"Title of S-004"},{"type":"run","run":"20261225T185815219Z-S-004-problem-analyst-ae9a","story":"S-004","stage":"analyse","role":"problem-analyst","model":"claude-sonnet-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.221Z","activeSince":"2026-12-25T18:58:15.221Z","lastSeen":"2026-12-25T18:58:15.259Z","ms":38,"usage":{"input":3,"output":44,"cacheRead":1814,"cacheWrite":67},"cost":0.0007949,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work.","report":"Nobody can pay."},"result":"complete"},{"type":"run","run":"20261225T185815283Z-S-004-explore-3bc8","story":"S-004","stage":"explore","role":"explore","model":"claude-haiku-5-5","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.288Z","activeSince":"2026-12-25T18:58:15.288Z","lastSeen":"2026-12-25T18:58:15.340Z","ms":52,"usage":{"input":3,"output":37,"cacheRead":1699,"cacheWrite":105},"cost":0.00004891500000000001,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"type":"run","run":"20261225T185815364Z-S-004-context-loader-2b2e","story":"S-004","stage":"load","role":"context-loader","model":"claude-haiku-5-5","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.367Z","activeSince":"2026-12-25T18:58:15.367Z","lastSeen":"2026-12-25T18:58:15.402Z","ms":35,"usage":{"input":3,"output":47,"cacheRead":1705,"cacheWrite":85},"cost":0.000051475000000000004,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work.","report":"Nothing takes payments yet."},"result":"complete"},{"type":"run","run":"20261225T185815418Z-S-004-planner-844c","story":"S-004","stage":"plan","role":"planner","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.420Z","activeSince":"2026-12-25T18:58:15.420Z","lastSeen":"2026-12-25T18:58:15.458Z","ms":38,"usage":{"input":3,"output":44,"cacheRead":1800,"cacheWrite":98},"cost":0.001742,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work.","report":"1. Use webhooks."},"result":"complete"},{"type":"run","run":"20261225T185815476Z-S-004-plan-reviewer-acb4","story":"S-004","stage":"review_plan","role":"plan-reviewer","model":"claude-sonnet-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:15.479Z","activeSince":"2026-12-25T18:58:15.479Z","lastSeen":"2026-12-25T18:58:15.521Z","ms":42,"usage":{"input":3,"output":37,"cacheRead":1704,"cacheWrite":87},"cost":0.0007639,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Looks right."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:15.529Z","type":"story.held","story":"S-004","status":"in_progress","reason":"Its plan waits for approval. Read .ralph/tasks/S-004/PLAN.md, then run `ralph-tui approve S-004` or `ralph-tui revise S-004 TEXT`."}],"goal":{"title":"Title of S-004","description":"","acceptance":["S-004 works"],"notes":""},"delegated":{"keptBytes":1737,"returnedBytes":102}}'
  "{{checkout}}/.ralph/tasks/S-004/ACTIVE-CONTEXT.md": |
    # Active context: S-004

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-004/CHANGELOG.md": |
    # Changes: S-004

    No change has been saved.
  "{{checkout}}/.ralph/tasks/S-004/PLAN.md": |
    1. Use webhooks.
  "{{checkout}}/.ralph/tasks/S-004/README.md": |
    # S-004: Title of S-004

    - Started: 2026-12-25T18:58:15.181Z
    - Last activity: 2026-12-25T18:58:15.529Z
    - The loop last moved it to: in_progress
    - Spent: 205ms and $0.0034 in 5 agent runs

    ## Goal

    - S-004 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:15.181Z

    > Title of S-004

    ### 2026-12-25T18:58:15.221Z problem-analyst

    On `claude-sonnet-5-6`; see [its folder](../../runs/20261225T185815219Z-S-004-problem-analyst-ae9a/).

    > Did the work.

    Report:

    > Nobody can pay.

    Result: complete (38ms, $0.0008).

    ### 2026-12-25T18:58:15.288Z explore

    On `claude-haiku-5-5`; see [its folder](../../runs/20261225T185815283Z-S-004-explore-3bc8/).

    > Did the work.

    Result: complete (52ms, $0.0000).

    ### 2026-12-25T18:58:15.367Z context-loader

    On `claude-haiku-5-5`; see [its folder](../../runs/20261225T185815364Z-S-004-context-loader-2b2e/).

    > Did the work.

    Report:

    > Nothing takes payments yet.

    Result: complete (35ms, $0.0001).

    ### 2026-12-25T18:58:15.420Z planner

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185815418Z-S-004-planner-844c/).

    > Did the work.

    Report:

    > 1. Use webhooks.

    Result: complete (38ms, $0.0017).

    ### 2026-12-25T18:58:15.479Z plan-reviewer

    On `claude-sonnet-5-6`; see [its folder](../../runs/20261225T185815476Z-S-004-plan-reviewer-acb4/).

    > Looks right.

    Result: approved (42ms, $0.0008).

    **Held** at 2026-12-25T18:58:15.529Z

    > Its plan waits for approval. Read .ralph/tasks/S-004/PLAN.md, then run `ralph-tui approve S-004` or `ralph-tui revise S-004 TEXT`.
  "{{checkout}}/.ralph/tasks/S-004/TIMELINE.md": |
    - 2026-12-25T18:58:15.181Z todo → in_progress: Title of S-004
    - 2026-12-25T18:58:15.221Z problem-analyst starts on claude-sonnet-5-6
    - 2026-12-25T18:58:15.259Z problem-analyst: complete (38ms, $0.0008)
    - 2026-12-25T18:58:15.288Z explore starts on claude-haiku-5-5
    - 2026-12-25T18:58:15.340Z explore: complete (52ms, $0.0000)
    - 2026-12-25T18:58:15.367Z context-loader starts on claude-haiku-5-5
    - 2026-12-25T18:58:15.402Z context-loader: complete (35ms, $0.0001)
    - 2026-12-25T18:58:15.420Z planner starts on claude-opus-5-6
    - 2026-12-25T18:58:15.458Z planner: complete (38ms, $0.0017)
    - 2026-12-25T18:58:15.479Z plan-reviewer starts on claude-sonnet-5-6
    - 2026-12-25T18:58:15.521Z plan-reviewer: approved (42ms, $0.0008)
    - 2026-12-25T18:58:15.526Z the plan is ready: {{checkout}}/.ralph/tasks/S-004/PLAN.md
    - 2026-12-25T18:58:15.529Z held: Its plan waits for approval. Read .ralph/tasks/S-004/PLAN.md, then run `ralph-tui approve S-004` or `ralph-tui revise S-004 TEXT`.
  "{{checkout}}/.ralph/tasks/S-004/context.md": |
    Nothing takes payments yet.
  "{{checkout}}/.ralph/tasks/S-004/exploration.md": |
    Did the work.
  "{{checkout}}/.ralph/tasks/S-004/plan-review.md": |
    Verdict: approved

    Looks right.
  "{{checkout}}/.ralph/tasks/S-004/problem.md": |
    Nobody can pay.
  "{{checkout}}/.ralph/tasks/S-004/state.json": |
    {
      "v": 1,
      "progress": {
        "warnings": [],
        "files": [],
        "checks": [],
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.00340119,
        "totalCost": 0.00340119,
        "setbacks": {
          "step": 1,
          "silence": 0
        },
        "approved": {},
        "learnings": [],
        "feedback": [],
        "commits": [],
        "mayPlan": true,
        "planning": {
          "next": "approval",
          "toResearch": [],
          "unresearched": [],
          "research": [],
          "rejections": 0,
          "requests": [],
          "loadedAt": "da4bc4692f2828f94581a81ab08b5c3faf2bf4bf",
          "plan": {
            "criteria": [
              "S-004 works"
            ],
            "files": [],
            "bytes": 16
          }
        },
        "base": "main",
        "worktree": "{{worktrees}}/S-004",
        "seen": {
          "analyse": {
            "prd": "",
            "answers": ""
          },
          "last": {
            "prd": "",
            "answers": ""
          },
          "explore": {
            "prd": "",
            "answers": ""
          },
          "load": {
            "prd": "",
            "answers": ""
          },
          "plan": {
            "prd": "",
            "answers": ""
          },
          "review_plan": {
            "prd": "",
            "answers": ""
          }
        },
        "leftAt": "da4bc4692f2828f94581a81ab08b5c3faf2bf4bf"
      }
    }
  "{{checkout}}/.ralph/tasks/ask-1/TIMELINE.md": |
    - 2026-12-25T18:58:13.341Z assistant starts on claude-sonnet-5-6
    - 2026-12-25T18:58:13.466Z assistant: complete (125ms, $0.0018)
  "{{checkout}}/.ralph/tasks/ask-1/state.json": |
    {
      "v": 1,
      "progress": {
        "warnings": [],
        "files": [],
        "checks": [],
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.0017744000000000002,
        "totalCost": 0.0017744000000000002,
        "setbacks": {},
        "approved": {},
        "learnings": [],
        "feedback": [],
        "commits": [],
        "worktree": "{{worktrees}}/ask-1"
      }
    }
  "{{checkout}}/.ralph/transcripts.log": |
    4541 20261225T185813336Z-ask-1-assistant-91c8
    4541 20261225T185813336Z-ask-1-assistant-91c8
    6341 20261225T185813960Z-S-001-fullstack-developer-a652
    6312 20261225T185814253Z-S-002-fullstack-developer-af43
    4354 20261225T185814445Z-S-002-code-reviewer-8469
    4140 20261225T185814548Z-S-002-qa-expert-3421
    6310 20261225T185814813Z-S-003-fullstack-developer-28e3
    4350 20261225T185815007Z-S-003-code-reviewer-6a98
    4136 20261225T185815075Z-S-003-qa-expert-eed7
    3054 20261225T185815219Z-S-004-problem-analyst-ae9a
    2720 20261225T185815283Z-S-004-explore-3bc8
    2706 20261225T185815364Z-S-004-context-loader-2b2e
    3126 20261225T185815418Z-S-004-planner-844c
    2668 20261225T185815476Z-S-004-plan-reviewer-acb4
  "{{checkout}}/CHANGELOG.md": |
    # Changelog

    ## Unreleased

    ### S-002: Title of S-002

    Did the work.
  "{{checkout}}/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: blocked
        blocked_reason: "Which table?"
        acceptance:
          - S-001 works
      - id: S-002
        title: Title of S-002
        status: uat
        acceptance:
          - S-002 works
      - id: S-003
        title: Title of S-003
        status: testing
        acceptance:
          - S-003 works
      - id: S-004
        title: Title of S-004
        status: in_progress
        acceptance:
          - S-004 works
        complexity: high
  "{{checkout}}/held.js": |
    mine
  "{{checkout}}/landed.js": |
    v1
  "{{worktrees}}/S-001/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-001
  "{{worktrees}}/S-001/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: todo
        acceptance:
          - S-001 works
      - id: S-002
        title: Title of S-002
        status: todo
        acceptance:
          - S-002 works
      - id: S-003
        title: Title of S-003
        status: todo
        acceptance:
          - S-003 works
      - id: S-004
        title: Title of S-004
        status: todo
        acceptance:
          - S-004 works
        complexity: high
  "{{worktrees}}/S-001/half.js": |
    half
  "{{worktrees}}/S-001/held.js": |
    old
  "{{worktrees}}/S-003/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-003
  "{{worktrees}}/S-003/CHANGELOG.md": |
    # Changelog

    ## Unreleased

    ### S-002: Title of S-002

    Did the work.
  "{{worktrees}}/S-003/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: blocked
        blocked_reason: "Which table?"
        acceptance:
          - S-001 works
      - id: S-002
        title: Title of S-002
        status: uat
        acceptance:
          - S-002 works
      - id: S-003
        title: Title of S-003
        status: todo
        acceptance:
          - S-003 works
      - id: S-004
        title: Title of S-004
        status: todo
        acceptance:
          - S-004 works
        complexity: high
  "{{worktrees}}/S-003/held.js": |
    new
  "{{worktrees}}/S-003/landed.js": |
    v1
  "{{worktrees}}/S-004/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-004
  "{{worktrees}}/S-004/CHANGELOG.md": |
    # Changelog

    ## Unreleased

    ### S-002: Title of S-002

    Did the work.
  "{{worktrees}}/S-004/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: blocked
        blocked_reason: "Which table?"
        acceptance:
          - S-001 works
      - id: S-002
        title: Title of S-002
        status: uat
        acceptance:
          - S-002 works
      - id: S-003
        title: Title of S-003
        status: todo
        acceptance:
          - S-003 works
      - id: S-004
        title: Title of S-004
        status: todo
        acceptance:
          - S-004 works
        complexity: high
  "{{worktrees}}/S-004/held.js": |
    old
  "{{worktrees}}/S-004/landed.js": |
    v1
  "{{worktrees}}/ask-1/.git": |
    gitdir: {{checkout}}/.git/worktrees/ask-1
  "{{worktrees}}/ask-1/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: todo
        acceptance:
          - S-001 works
      - id: S-002
        title: Title of S-002
        status: todo
        acceptance:
          - S-002 works
      - id: S-003
        title: Title of S-003
        status: todo
        acceptance:
          - S-003 works
      - id: S-004
        title: Title of S-004
        status: todo
        acceptance:
          - S-004 works
        complexity: high
  "{{worktrees}}/ask-1/asked.js": |
    asked
  "{{worktrees}}/ask-1/held.js": |
    old
indexes:
  "{{checkout}}": |
    100644 5b67c615f5c74d766e0b8be8a84e86b4a7c70080 0	CHANGELOG.md
    100644 4584acb798ed86517213e09218ce71f69f2d17f5 0	agent/backlog.yaml
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	held.js
    100644 626799f0f85326a8c1fc522db584e86cdfccd51f 0	landed.js
  "{{worktrees}}/S-001": |
    100644 5bdbf89744e4972bd7b3a6dab2ee3f140d4d6ab0 0	agent/backlog.yaml
    100644 68f2f2366ecee637b17b015b9d3a67b0ea23d9b5 0	half.js
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	held.js
  "{{worktrees}}/S-003": |
    100644 5b67c615f5c74d766e0b8be8a84e86b4a7c70080 0	CHANGELOG.md
    100644 4584acb798ed86517213e09218ce71f69f2d17f5 0	agent/backlog.yaml
    100644 3e757656cf36eca53338e520d134963a44f793f8 0	held.js
    100644 626799f0f85326a8c1fc522db584e86cdfccd51f 0	landed.js
  "{{worktrees}}/S-004": |
    100644 5b67c615f5c74d766e0b8be8a84e86b4a7c70080 0	CHANGELOG.md
    100644 4584acb798ed86517213e09218ce71f69f2d17f5 0	agent/backlog.yaml
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	held.js
    100644 626799f0f85326a8c1fc522db584e86cdfccd51f 0	landed.js
  "{{worktrees}}/ask-1": |
    100644 5bdbf89744e4972bd7b3a6dab2ee3f140d4d6ab0 0	agent/backlog.yaml
    100644 64557c14fbf735bfefbc24a529117d0392016757 0	asked.js
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	held.js
objects:
  0773cb4a14d88e5101d56103bdc45f7a9b57194a:
    tree: |
      040000 tree bfd85b6c78de40f26a7d0fc9076a7ac9de49f818	agent
      100644 blob 64557c14fbf735bfefbc24a529117d0392016757	asked.js
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	held.js
  0b2e3d7ea37d4eea837c2360676c442de264f030:
    tree: |
      100644 blob 5b67c615f5c74d766e0b8be8a84e86b4a7c70080	CHANGELOG.md
      040000 tree f245a4e71afbf8b5ab1fc625ee7dc8d8eee8d385	agent
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	held.js
      100644 blob 626799f0f85326a8c1fc522db584e86cdfccd51f	landed.js
  3367afdbbf91e638efe983616377c60477cc6612:
    blob: |
      old
  35727a707b280f423bce9313dabb80b4a06f2fe1:
    commit: |
      tree a9f087b9303edc9b70255be4a22db0a64c1a3fe7
      parent cf9da434335a04cc7bb673aa12f007a9a7bad13e
      author test <test@example.com> 1798225094 +0000
      committer test <test@example.com> 1798225094 +0000

      Checkpoint of S-002
  3e757656cf36eca53338e520d134963a44f793f8:
    blob: |
      new
  4584acb798ed86517213e09218ce71f69f2d17f5:
    blob: |
      project: shop
      stories:
        - id: S-001
          title: Title of S-001
          status: blocked
          blocked_reason: "Which table?"
          acceptance:
            - S-001 works
        - id: S-002
          title: Title of S-002
          status: uat
          acceptance:
            - S-002 works
        - id: S-003
          title: Title of S-003
          status: todo
          acceptance:
            - S-003 works
        - id: S-004
          title: Title of S-004
          status: todo
          acceptance:
            - S-004 works
          complexity: high
  5151d9238bcee6c49f5f285e00cf22856c8915d8:
    commit: |
      tree 0773cb4a14d88e5101d56103bdc45f7a9b57194a
      parent cf9da434335a04cc7bb673aa12f007a9a7bad13e
      author test <test@example.com> 1798225093 +0000
      committer test <test@example.com> 1798225093 +0000

      Checkpoint of ask-1
  5b67c615f5c74d766e0b8be8a84e86b4a7c70080:
    blob: |
      # Changelog

      ## Unreleased

      ### S-002: Title of S-002

      Did the work.
  5bdbf89744e4972bd7b3a6dab2ee3f140d4d6ab0:
    blob: |
      project: shop
      stories:
        - id: S-001
          title: Title of S-001
          status: todo
          acceptance:
            - S-001 works
        - id: S-002
          title: Title of S-002
          status: todo
          acceptance:
            - S-002 works
        - id: S-003
          title: Title of S-003
          status: todo
          acceptance:
            - S-003 works
        - id: S-004
          title: Title of S-004
          status: todo
          acceptance:
            - S-004 works
          complexity: high
  626799f0f85326a8c1fc522db584e86cdfccd51f:
    blob: |
      v1
  64557c14fbf735bfefbc24a529117d0392016757:
    blob: |
      asked
  68f2f2366ecee637b17b015b9d3a67b0ea23d9b5:
    blob: |
      half
  7d8fec9987da57aa9302b84049d0b7ab0ac1c6a6:
    commit: |
      tree faf44cacbe0ad3d105f41ef86d177b26cea9a8d0
      parent cf9da434335a04cc7bb673aa12f007a9a7bad13e
      author test <test@example.com> 1798225094 +0000
      committer test <test@example.com> 1798225094 +0000

      Checkpoint of S-001
  8234ac7ea174d094e33afe45fa5f7d46ccce1c55:
    tree: |
      040000 tree bfd85b6c78de40f26a7d0fc9076a7ac9de49f818	agent
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	held.js
  a978760c3df18271911360a852c54c09b4d82d4a:
    tree: |
      100644 blob 5b67c615f5c74d766e0b8be8a84e86b4a7c70080	CHANGELOG.md
      040000 tree f245a4e71afbf8b5ab1fc625ee7dc8d8eee8d385	agent
      100644 blob 3e757656cf36eca53338e520d134963a44f793f8	held.js
      100644 blob 626799f0f85326a8c1fc522db584e86cdfccd51f	landed.js
  a9f087b9303edc9b70255be4a22db0a64c1a3fe7:
    tree: |
      040000 tree bfd85b6c78de40f26a7d0fc9076a7ac9de49f818	agent
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	held.js
      100644 blob 626799f0f85326a8c1fc522db584e86cdfccd51f	landed.js
  ae2c1da45d8ff58a8f43740e9d0789c1c1b711bc:
    commit: |
      tree a978760c3df18271911360a852c54c09b4d82d4a
      parent da4bc4692f2828f94581a81ab08b5c3faf2bf4bf
      author test <test@example.com> 1798225094 +0000
      committer test <test@example.com> 1798225094 +0000

      Checkpoint of S-003
  bfd85b6c78de40f26a7d0fc9076a7ac9de49f818:
    tree: |
      100644 blob 5bdbf89744e4972bd7b3a6dab2ee3f140d4d6ab0	backlog.yaml
  cf9da434335a04cc7bb673aa12f007a9a7bad13e:
    commit: |
      tree 8234ac7ea174d094e33afe45fa5f7d46ccce1c55
      author test <test@example.com> 1798225092 +0000
      committer test <test@example.com> 1798225092 +0000

      Start
  da4bc4692f2828f94581a81ab08b5c3faf2bf4bf:
    commit: |
      tree 0b2e3d7ea37d4eea837c2360676c442de264f030
      parent cf9da434335a04cc7bb673aa12f007a9a7bad13e
      author test <test@example.com> 1798225094 +0000
      committer test <test@example.com> 1798225094 +0000

      story(S-002): Title of S-002

      Did the work.

      Ralph-Story: S-002 35727a707b280f423bce9313dabb80b4a06f2fe1
  f245a4e71afbf8b5ab1fc625ee7dc8d8eee8d385:
    tree: |
      100644 blob 4584acb798ed86517213e09218ce71f69f2d17f5	backlog.yaml
  faf44cacbe0ad3d105f41ef86d177b26cea9a8d0:
    tree: |
      040000 tree bfd85b6c78de40f26a7d0fc9076a7ac9de49f818	agent
      100644 blob 68f2f2366ecee637b17b015b9d3a67b0ea23d9b5	half.js
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	held.js
modified: {}
