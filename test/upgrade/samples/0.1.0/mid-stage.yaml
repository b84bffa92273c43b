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
  "{{checkout}}/.git/ralph-tui/lock/11679_177699_{{boot}}": ""
  "{{checkout}}/.git/ralph-tui/processes/6f02609c-6405-4d70-916c-5e53e448651a": |
    {"root":{"pid":-1,"started":177699},"cwd":"{{worktrees}}/S-003","mark":"6f02609c-6405-4d70-916c-5e53e448651a","boot":"{{boot}}"}
    {"root":{"pid":11715,"started":177760},"cwd":"{{worktrees}}/S-003","mark":"6f02609c-6405-4d70-916c-5e53e448651a","boot":"{{boot}}"}
  "{{checkout}}/.git/ralph-tui/processes/814d49a2-7d56-4628-bfd9-8867b9facc39": |
    {"root":{"pid":-1,"started":177699},"cwd":"{{checkout}}","mark":"814d49a2-7d56-4628-bfd9-8867b9facc39","boot":"{{boot}}"}
    {"root":{"pid":11744,"started":177787},"cwd":"{{checkout}}","mark":"814d49a2-7d56-4628-bfd9-8867b9facc39","boot":"{{boot}}"}
  "{{checkout}}/.git/ralph-tui/processes/8f4d055c-353f-463c-b29e-64d3a67a0265": |
    {"root":{"pid":-1,"started":177699},"cwd":"{{worktrees}}/S-004","mark":"8f4d055c-353f-463c-b29e-64d3a67a0265","boot":"{{boot}}"}
    {"root":{"pid":11719,"started":177764},"cwd":"{{worktrees}}/S-004","mark":"8f4d055c-353f-463c-b29e-64d3a67a0265","boot":"{{boot}}"}
  "{{checkout}}/.git/ralph-tui/processes/91ffad62-0bb4-4bec-b0da-ecdb9ac5567e": |
    {"root":{"pid":-1,"started":177699},"cwd":"{{worktrees}}/S-002","mark":"91ffad62-0bb4-4bec-b0da-ecdb9ac5567e","boot":"{{boot}}"}
    {"root":{"pid":11707,"started":177750},"cwd":"{{worktrees}}/S-002","mark":"91ffad62-0bb4-4bec-b0da-ecdb9ac5567e","boot":"{{boot}}"}
  "{{checkout}}/.git/ralph-tui/processes/a476ea1a-3b2b-408a-9aa8-3b848af290a9": |
    {"root":{"pid":-1,"started":177699},"cwd":"{{worktrees}}/S-002","mark":"a476ea1a-3b2b-408a-9aa8-3b848af290a9","boot":"{{boot}}"}
    {"root":{"pid":11756,"started":177793},"cwd":"{{worktrees}}/S-002","mark":"a476ea1a-3b2b-408a-9aa8-3b848af290a9","boot":"{{boot}}"}
  "{{checkout}}/.git/refs/heads/S-001": |
    b1e3e1b3038470dbd5f74b04751973fc0849e220
  "{{checkout}}/.git/refs/heads/S-002": |
    a45abac3dfacdc55cf22a2835a76be0c791b532e
  "{{checkout}}/.git/refs/heads/S-003": |
    f7ed04edbf4993575a4f8379005c79ad0e975996
  "{{checkout}}/.git/refs/heads/S-004": |
    9f6a0a26c13cfe35e7725f101e46a66807fe26ea
  "{{checkout}}/.git/refs/heads/main": |
    b1e3e1b3038470dbd5f74b04751973fc0849e220
  "{{checkout}}/.git/worktrees/S-001/HEAD": |
    ref: refs/heads/S-001
  "{{checkout}}/.git/worktrees/S-001/ORIG_HEAD": |
    b1e3e1b3038470dbd5f74b04751973fc0849e220
  "{{checkout}}/.git/worktrees/S-001/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-001/gitdir": |
    {{worktrees}}/S-001/.git
  "{{checkout}}/.git/worktrees/S-001/ralph-tui.json": '{"generated":[],"fork":"b1e3e1b3038470dbd5f74b04751973fc0849e220","ignored":[]}'
  "{{checkout}}/.git/worktrees/S-002/HEAD": |
    ref: refs/heads/S-002
  "{{checkout}}/.git/worktrees/S-002/ORIG_HEAD": |
    b1e3e1b3038470dbd5f74b04751973fc0849e220
  "{{checkout}}/.git/worktrees/S-002/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-002/gitdir": |
    {{worktrees}}/S-002/.git
  "{{checkout}}/.git/worktrees/S-002/ralph-tui.json": '{"generated":[],"fork":"b1e3e1b3038470dbd5f74b04751973fc0849e220","borrowed":true}'
  "{{checkout}}/.git/worktrees/S-003/HEAD": |
    ref: refs/heads/S-003
  "{{checkout}}/.git/worktrees/S-003/ORIG_HEAD": |
    b1e3e1b3038470dbd5f74b04751973fc0849e220
  "{{checkout}}/.git/worktrees/S-003/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-003/gitdir": |
    {{worktrees}}/S-003/.git
  "{{checkout}}/.git/worktrees/S-003/ralph-tui.json": '{"generated":[],"fork":"b1e3e1b3038470dbd5f74b04751973fc0849e220","borrowed":false,"edited":[],"ignored":[]}'
  "{{checkout}}/.git/worktrees/S-004/HEAD": |
    ref: refs/heads/S-004
  "{{checkout}}/.git/worktrees/S-004/ORIG_HEAD": |
    b1e3e1b3038470dbd5f74b04751973fc0849e220
  "{{checkout}}/.git/worktrees/S-004/commondir": |
    ../..
  "{{checkout}}/.git/worktrees/S-004/gitdir": |
    {{worktrees}}/S-004/.git
  "{{checkout}}/.git/worktrees/S-004/ralph-tui.json": '{"generated":[],"fork":"b1e3e1b3038470dbd5f74b04751973fc0849e220","borrowed":false,"edited":[],"ignored":[]}'
  "{{checkout}}/.ralph-temp/.gitignore": |
    *
  "{{checkout}}/.ralph-temp/loop.json": '{"v":1,"state":"running","active":[{"todos":[],"context":{"tokens":4393,"messages":4},"compactions":[],"truncations":0,"usage":{"input":6,"output":67,"cacheRead":8515,"cacheWrite":124},"cost":0.003687,"story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0.003687,"startedAt":"2026-12-25T18:58:08.439Z"},{"todos":[],"context":{"tokens":4395,"messages":4},"compactions":[],"truncations":0,"usage":{"input":6,"output":68,"cacheRead":8515,"cacheWrite":124},"cost":0.0037070000000000002,"story":"S-002","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0037070000000000002,"startedAt":"2026-12-25T18:58:08.548Z","command":{"kind":"check","command":"sh check.sh"}},{"todos":[],"context":{"tokens":3271,"messages":2},"compactions":[],"truncations":0,"usage":{"input":3,"output":35,"cacheRead":3012,"cacheWrite":221},"cost":0.0024194,"story":"S-004","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.0098098,"startedAt":"2026-12-25T18:58:09.309Z"},{"todos":[],"context":{"tokens":0},"compactions":[],"truncations":0,"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0},"cost":0,"story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":2,"storyCost":2.0090356,"startedAt":"2026-12-25T18:58:09.491Z"}],"asks":[],"holds":{},"errands":[],"proposals":[],"cost":2.0262394,"session":{"pid":11679,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-zux3iC/loop.sock","concurrency":4,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":["sh check.sh"]},"last":{"todos":[],"context":{"tokens":4434,"messages":4},"compactions":[],"truncations":0,"usage":{"input":6,"output":70,"cacheRead":8553,"cacheWrite":161},"cost":0.0039396,"story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":2,"storyCost":2.0090356,"startedAt":"2026-12-25T18:58:09.218Z"}}'
  "{{checkout}}/.ralph/.gitignore": |
    *
  "{{checkout}}/.ralph/journal.jsonl": |
    {"v":1,"ts":"2026-12-25T18:58:08.377Z","type":"loop.start","pid":11679,"project":"shop","base":"main","mode":"ci","backend":"api","billing":"API key","socket":"{{home}}/tmp/ralph-tui-zux3iC/loop.sock","concurrency":4,"limits":{"attempts":4,"maxMessages":40,"storyCost":25,"runCost":200},"checks":["sh check.sh"]}
    {"v":1,"ts":"2026-12-25T18:58:08.380Z","type":"loop.state","state":"running"}
    {"v":1,"ts":"2026-12-25T18:58:08.395Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"}
    {"v":1,"ts":"2026-12-25T18:58:08.396Z","type":"stage.applied","story":"S-001"}
    {"v":1,"ts":"2026-12-25T18:58:08.403Z","type":"story.transition","story":"S-002","from":"todo","to":"in_progress","note":"Title of S-002"}
    {"v":1,"ts":"2026-12-25T18:58:08.404Z","type":"stage.applied","story":"S-002"}
    {"v":1,"ts":"2026-12-25T18:58:08.410Z","type":"story.transition","story":"S-003","from":"todo","to":"in_progress","note":"Title of S-003"}
    {"v":1,"ts":"2026-12-25T18:58:08.411Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:08.416Z","type":"story.transition","story":"S-004","from":"todo","to":"in_progress","note":"Title of S-004"}
    {"v":1,"ts":"2026-12-25T18:58:08.418Z","type":"stage.applied","story":"S-004"}
    {"v":1,"ts":"2026-12-25T18:58:08.439Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-001","run":"20261225T185808433Z-S-001-fullstack-developer-74cd"}
    {"v":1,"ts":"2026-12-25T18:58:08.548Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-002","run":"20261225T185808542Z-S-002-fullstack-developer-56b9"}
    {"v":1,"ts":"2026-12-25T18:58:08.599Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e"}
    {"v":1,"ts":"2026-12-25T18:58:08.626Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":33,"cacheRead":4193,"cacheWrite":90},"cost":0.0019606,"story":"S-001","run":"20261225T185808433Z-S-001-fullstack-developer-74cd"}
    {"v":1,"ts":"2026-12-25T18:58:08.634Z","type":"permission.decision","tool":"write_file","subject":"a.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-001","run":"20261225T185808433Z-S-001-fullstack-developer-74cd"}
    {"v":1,"ts":"2026-12-25T18:58:08.643Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"storyCost":0,"story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be"}
    {"v":1,"ts":"2026-12-25T18:58:08.648Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":32,"cacheRead":4193,"cacheWrite":90},"cost":0.0019406,"story":"S-002","run":"20261225T185808542Z-S-002-fullstack-developer-56b9"}
    {"v":1,"ts":"2026-12-25T18:58:08.654Z","type":"permission.decision","tool":"write_file","subject":"b.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-002","run":"20261225T185808542Z-S-002-fullstack-developer-56b9"}
    {"v":1,"ts":"2026-12-25T18:58:08.703Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":33,"cacheRead":4193,"cacheWrite":90},"cost":0.0019606,"story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e"}
    {"v":1,"ts":"2026-12-25T18:58:08.707Z","type":"permission.decision","tool":"write_file","subject":"c.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e"}
    {"v":1,"ts":"2026-12-25T18:58:08.712Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":32,"cacheRead":4193,"cacheWrite":90},"cost":0.0019406,"story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be"}
    {"v":1,"ts":"2026-12-25T18:58:08.716Z","type":"permission.decision","tool":"write_file","subject":"d.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be"}
    {"v":1,"ts":"2026-12-25T18:58:08.730Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":34,"cacheRead":4322,"cacheWrite":34},"cost":0.0017264000000000001,"story":"S-001","run":"20261225T185808433Z-S-001-fullstack-developer-74cd"}
    {"v":1,"ts":"2026-12-25T18:58:08.734Z","type":"permission.decision","tool":"write_file","subject":"old.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-001","run":"20261225T185808433Z-S-001-fullstack-developer-74cd"}
    {"v":1,"ts":"2026-12-25T18:58:08.737Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":36,"cacheRead":4322,"cacheWrite":34},"cost":0.0017664,"story":"S-002","run":"20261225T185808542Z-S-002-fullstack-developer-56b9"}
    {"v":1,"ts":"2026-12-25T18:58:08.742Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-002","run":"20261225T185808542Z-S-002-fullstack-developer-56b9"}
    {"v":1,"ts":"2026-12-25T18:58:08.749Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4323,"cacheWrite":34},"cost":0.0017866,"story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e"}
    {"v":1,"ts":"2026-12-25T18:58:08.753Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e"}
    {"v":1,"ts":"2026-12-25T18:58:08.757Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4322,"cacheWrite":34},"cost":0.0017864,"story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be"}
    {"v":1,"ts":"2026-12-25T18:58:08.761Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be"}
    {"v":1,"ts":"2026-12-25T18:58:08.796Z","type":"stage.checkpoint","story":"S-002","run":"20261225T185808542Z-S-002-fullstack-developer-56b9","commit":"a45abac3dfacdc55cf22a2835a76be0c791b532e","files":["b.js"]}
    {"v":1,"ts":"2026-12-25T18:58:08.800Z","type":"stage.checkpoint","story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e","commit":"d46818db3c26661b57380d464abfdb22f070e9af","files":["c.js"]}
    {"v":1,"ts":"2026-12-25T18:58:08.804Z","type":"stage.checkpoint","story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be","commit":"eaf2527f58dcceb7d23111d9ba61e7fb208a437d","files":["d.js"]}
    {"v":1,"ts":"2026-12-25T18:58:08.878Z","type":"check.start","story":"S-002","kind":"check","command":"sh check.sh"}
    {"v":1,"ts":"2026-12-25T18:58:08.893Z","type":"check.start","story":"S-003","kind":"check","command":"sh check.sh"}
    {"v":1,"ts":"2026-12-25T18:58:08.903Z","type":"check.start","story":"S-004","kind":"check","command":"sh check.sh"}
    {"v":1,"ts":"2026-12-25T18:58:08.921Z","type":"check.end","story":"S-003","kind":"check","command":"sh check.sh","ok":true,"ms":28}
    {"v":1,"ts":"2026-12-25T18:58:08.925Z","type":"check.end","story":"S-004","kind":"check","command":"sh check.sh","ok":true,"ms":22}
    {"v":1,"ts":"2026-12-25T18:58:08.950Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0037472,"usage":{"input":6,"output":70,"cacheRead":8516,"cacheWrite":124},"ms":351,"story":"S-003","run":"20261225T185808594Z-S-003-fullstack-developer-086e"}
    {"v":1,"ts":"2026-12-25T18:58:08.965Z","type":"story.transition","story":"S-003","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:08.968Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:08.971Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0037270000000000003,"usage":{"input":6,"output":69,"cacheRead":8515,"cacheWrite":124},"ms":328,"story":"S-004","run":"20261225T185808638Z-S-004-fullstack-developer-c0be"}
    {"v":1,"ts":"2026-12-25T18:58:08.979Z","type":"story.transition","story":"S-004","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:08.981Z","type":"stage.applied","story":"S-004"}
    {"v":1,"ts":"2026-12-25T18:58:09.006Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0037472,"story":"S-003","run":"20261225T185809000Z-S-003-code-reviewer-fef9"}
    {"v":1,"ts":"2026-12-25T18:58:09.019Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"storyCost":0.0037270000000000003,"story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed"}
    {"v":1,"ts":"2026-12-25T18:58:09.128Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":39,"cacheRead":2709,"cacheWrite":158},"cost":0.0021238000000000003,"story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed"}
    {"v":1,"ts":"2026-12-25T18:58:09.138Z","type":"permission.decision","tool":"run_command","subject":"mkdir test; echo reviewer > test/d.test.js","action":"allow","rule":"default:routine","reason":"Allowed by default:routine.","story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed"}
    {"v":1,"ts":"2026-12-25T18:58:09.146Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":100000,"cacheRead":2709,"cacheWrite":159},"cost":2.0013488,"story":"S-003","run":"20261225T185809000Z-S-003-code-reviewer-fef9"}
    {"v":1,"ts":"2026-12-25T18:58:09.151Z","type":"permission.decision","tool":"submit_verdict","subject":"rejected","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-003","run":"20261225T185809000Z-S-003-code-reviewer-fef9"}
    {"v":1,"ts":"2026-12-25T18:58:09.168Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":39,"cacheRead":2913,"cacheWrite":33},"cost":0.0015396,"story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed"}
    {"v":1,"ts":"2026-12-25T18:58:09.174Z","type":"permission.decision","tool":"submit_verdict","subject":"approved","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed"}
    {"v":1,"ts":"2026-12-25T18:58:09.179Z","type":"stage.end","stage":"review","role":"code-reviewer","result":"rejected","verdict":{"verdict":"rejected","summary":"Needs changes.","feedback":"Name it better."},"cost":2.0013488,"usage":{"input":3,"output":100000,"cacheRead":2709,"cacheWrite":159},"ms":173,"story":"S-003","run":"20261225T185809000Z-S-003-code-reviewer-fef9"}
    {"v":1,"ts":"2026-12-25T18:58:09.195Z","type":"story.transition","story":"S-003","from":"review","to":"in_progress","note":"Name it better."}
    {"v":1,"ts":"2026-12-25T18:58:09.198Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:09.218Z","type":"stage.start","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":2,"storyCost":2.005096,"story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5"}
    {"v":1,"ts":"2026-12-25T18:58:09.241Z","type":"stage.checkpoint","story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed","commit":"9f6a0a26c13cfe35e7725f101e46a66807fe26ea","files":["test/d.test.js"]}
    {"v":1,"ts":"2026-12-25T18:58:09.249Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":33,"cacheRead":4193,"cacheWrite":127},"cost":0.0021456,"story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5"}
    {"v":1,"ts":"2026-12-25T18:58:09.254Z","type":"permission.decision","tool":"write_file","subject":"c.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5"}
    {"v":1,"ts":"2026-12-25T18:58:09.264Z","type":"stage.end","stage":"review","role":"code-reviewer","result":"approved","verdict":{"verdict":"approved","summary":"Added a test of d."},"cost":0.0036634000000000002,"usage":{"input":6,"output":78,"cacheRead":5622,"cacheWrite":191},"ms":245,"story":"S-004","run":"20261225T185809013Z-S-004-code-reviewer-d0ed"}
    {"v":1,"ts":"2026-12-25T18:58:09.273Z","type":"story.transition","story":"S-004","from":"review","to":"testing","note":"Added a test of d."}
    {"v":1,"ts":"2026-12-25T18:58:09.275Z","type":"stage.applied","story":"S-004"}
    {"v":1,"ts":"2026-12-25T18:58:09.279Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":37,"cacheRead":4360,"cacheWrite":34},"cost":0.001794,"story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5"}
    {"v":1,"ts":"2026-12-25T18:58:09.284Z","type":"permission.decision","tool":"submit_verdict","subject":"complete","action":"allow","rule":"default:own-tools","reason":"Allowed by default:own-tools.","story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5"}
    {"v":1,"ts":"2026-12-25T18:58:09.309Z","type":"stage.start","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"storyCost":0.0073904,"story":"S-004","run":"20261225T185809304Z-S-004-qa-expert-e1d3"}
    {"v":1,"ts":"2026-12-25T18:58:09.319Z","type":"stage.checkpoint","story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5","commit":"f7ed04edbf4993575a4f8379005c79ad0e975996","files":["c.js"]}
    {"v":1,"ts":"2026-12-25T18:58:09.376Z","type":"check.start","story":"S-004","kind":"check","command":"sh check.sh"}
    {"v":1,"ts":"2026-12-25T18:58:09.385Z","type":"check.start","story":"S-003","kind":"check","command":"sh check.sh"}
    {"v":1,"ts":"2026-12-25T18:58:09.396Z","type":"check.end","story":"S-004","kind":"check","command":"sh check.sh","ok":true,"ms":21}
    {"v":1,"ts":"2026-12-25T18:58:09.402Z","type":"check.end","story":"S-003","kind":"check","command":"sh check.sh","ok":true,"ms":17}
    {"v":1,"ts":"2026-12-25T18:58:09.425Z","type":"stage.end","stage":"implement","role":"fullstack-developer","result":"complete","verdict":{"verdict":"complete","summary":"Did the work."},"cost":0.0039396,"usage":{"input":6,"output":70,"cacheRead":8553,"cacheWrite":161},"ms":208,"story":"S-003","run":"20261225T185809211Z-S-003-fullstack-developer-aff5"}
    {"v":1,"ts":"2026-12-25T18:58:09.440Z","type":"story.transition","story":"S-003","from":"in_progress","to":"review","note":"Did the work."}
    {"v":1,"ts":"2026-12-25T18:58:09.443Z","type":"stage.applied","story":"S-003"}
    {"v":1,"ts":"2026-12-25T18:58:09.473Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":35,"cacheRead":3012,"cacheWrite":221},"cost":0.0024194,"story":"S-004","run":"20261225T185809304Z-S-004-qa-expert-e1d3"}
    {"v":1,"ts":"2026-12-25T18:58:09.480Z","type":"permission.decision","tool":"write_file","subject":"test/e2e.test.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-004","run":"20261225T185809304Z-S-004-qa-expert-e1d3"}
    {"v":1,"ts":"2026-12-25T18:58:09.491Z","type":"stage.start","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":2,"storyCost":2.0090356,"story":"S-003","run":"20261225T185809485Z-S-003-code-reviewer-fb3d"}
    {"v":1,"ts":"2026-12-25T18:58:09.508Z","type":"model.usage","model":"claude-opus-5-6","usage":{"input":3,"output":34,"cacheRead":3275,"cacheWrite":37},"cost":0.001532,"story":"S-004","run":"20261225T185809304Z-S-004-qa-expert-e1d3"}
    {"v":1,"ts":"2026-12-25T18:58:09.515Z","type":"permission.decision","tool":"write_file","subject":"d.js","action":"allow","rule":"default:files","reason":"Allowed by default:files.","story":"S-004","run":"20261225T185809304Z-S-004-qa-expert-e1d3"}
  "{{checkout}}/.ralph/open-runs/20261225T185808433Z-S-001-fullstack-developer-74cd": ""
  "{{checkout}}/.ralph/open-runs/20261225T185808542Z-S-002-fullstack-developer-56b9": ""
  "{{checkout}}/.ralph/open-runs/20261225T185809304Z-S-004-qa-expert-e1d3": ""
  "{{checkout}}/.ralph/open-runs/20261225T185809485Z-S-003-code-reviewer-fb3d": ""
  "{{checkout}}/.ralph/runs/20261225T185808433Z-S-001-fullstack-developer-74cd/.facts.json": '{"run":"20261225T185808433Z-S-001-fullstack-developer-74cd","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:08.439Z","activeSince":"2026-12-25T18:58:08.439Z","lastSeen":"2026-12-25T18:58:08.730Z","ms":0,"usage":{"input":6,"output":67,"cacheRead":8515,"cacheWrite":124},"cost":0.003687,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[]}'
  "{{checkout}}/.ralph/runs/20261225T185808542Z-S-002-fullstack-developer-56b9/.facts.json": '{"run":"20261225T185808542Z-S-002-fullstack-developer-56b9","story":"S-002","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:08.548Z","activeSince":"2026-12-25T18:58:08.548Z","lastSeen":"2026-12-25T18:58:08.796Z","ms":0,"usage":{"input":6,"output":68,"cacheRead":8515,"cacheWrite":124},"cost":0.0037070000000000002,"spoke":false,"todos":[],"commits":["a45abac3dfacdc55cf22a2835a76be0c791b532e"],"files":["b.js"],"commands":[],"rulings":[],"warnings":[]}'
  "{{checkout}}/.ralph/runs/20261225T185808594Z-S-003-fullstack-developer-086e/.facts.json": '{"run":"20261225T185808594Z-S-003-fullstack-developer-086e","story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:08.599Z","activeSince":"2026-12-25T18:58:08.599Z","lastSeen":"2026-12-25T18:58:08.950Z","ms":351,"usage":{"input":6,"output":70,"cacheRead":8516,"cacheWrite":124},"cost":0.0037472,"spoke":false,"todos":[],"commits":["d46818db3c26661b57380d464abfdb22f070e9af"],"files":["c.js"],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185808638Z-S-004-fullstack-developer-c0be/.facts.json": '{"run":"20261225T185808638Z-S-004-fullstack-developer-c0be","story":"S-004","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:08.643Z","activeSince":"2026-12-25T18:58:08.643Z","lastSeen":"2026-12-25T18:58:08.971Z","ms":328,"usage":{"input":6,"output":69,"cacheRead":8515,"cacheWrite":124},"cost":0.0037270000000000003,"spoke":false,"todos":[],"commits":["eaf2527f58dcceb7d23111d9ba61e7fb208a437d"],"files":["d.js"],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185809000Z-S-003-code-reviewer-fef9/.facts.json": '{"run":"20261225T185809000Z-S-003-code-reviewer-fef9","story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:09.006Z","activeSince":"2026-12-25T18:58:09.006Z","lastSeen":"2026-12-25T18:58:09.179Z","ms":173,"usage":{"input":3,"output":100000,"cacheRead":2709,"cacheWrite":159},"cost":2.0013488,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"rejected","summary":"Needs changes.","feedback":"Name it better."},"result":"rejected"}'
  "{{checkout}}/.ralph/runs/20261225T185809013Z-S-004-code-reviewer-d0ed/.facts.json": '{"run":"20261225T185809013Z-S-004-code-reviewer-d0ed","story":"S-004","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:09.019Z","activeSince":"2026-12-25T18:58:09.019Z","lastSeen":"2026-12-25T18:58:09.264Z","ms":245,"usage":{"input":6,"output":78,"cacheRead":5622,"cacheWrite":191},"cost":0.0036634000000000002,"spoke":false,"todos":[],"commits":["9f6a0a26c13cfe35e7725f101e46a66807fe26ea"],"files":["test/d.test.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Added a test of d."},"result":"approved"}'
  "{{checkout}}/.ralph/runs/20261225T185809211Z-S-003-fullstack-developer-aff5/.facts.json": '{"run":"20261225T185809211Z-S-003-fullstack-developer-aff5","story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":2,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:09.218Z","activeSince":"2026-12-25T18:58:09.218Z","lastSeen":"2026-12-25T18:58:09.425Z","ms":207,"usage":{"input":6,"output":70,"cacheRead":8553,"cacheWrite":161},"cost":0.0039396,"spoke":false,"todos":[],"commits":["f7ed04edbf4993575a4f8379005c79ad0e975996"],"files":["c.js"],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"}'
  "{{checkout}}/.ralph/runs/20261225T185809304Z-S-004-qa-expert-e1d3/.facts.json": '{"run":"20261225T185809304Z-S-004-qa-expert-e1d3","story":"S-004","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:09.309Z","activeSince":"2026-12-25T18:58:09.309Z","lastSeen":"2026-12-25T18:58:09.508Z","ms":0,"usage":{"input":6,"output":69,"cacheRead":6287,"cacheWrite":258},"cost":0.0039514,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[]}'
  "{{checkout}}/.ralph/runs/20261225T185809485Z-S-003-code-reviewer-fb3d/.facts.json": '{"run":"20261225T185809485Z-S-003-code-reviewer-fb3d","story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":2,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:09.491Z","activeSince":"2026-12-25T18:58:09.491Z","lastSeen":"2026-12-25T18:58:09.526Z","ms":0,"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0},"cost":0,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[]}'
  "{{checkout}}/.ralph/tasks/S-001/.facts.json": '{"id":"S-001","history":[{"v":1,"ts":"2026-12-25T18:58:08.395Z","type":"story.transition","story":"S-001","from":"todo","to":"in_progress","note":"Title of S-001"},{"type":"run","run":"20261225T185808433Z-S-001-fullstack-developer-74cd","story":"S-001","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:08.439Z","activeSince":"2026-12-25T18:58:08.439Z","lastSeen":"2026-12-25T18:58:08.473Z","ms":0,"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0},"cost":0,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[]}],"goal":{"title":"Title of S-001","description":"","acceptance":["S-001 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-001/ACTIVE-CONTEXT.md": |
    # Active context: S-001

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-001/CHANGELOG.md": |
    # Changes: S-001

    No change has been saved.
  "{{checkout}}/.ralph/tasks/S-001/PLAN.md": |
    # Plan: S-001

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-001/README.md": |
    # S-001: Title of S-001

    - Started: 2026-12-25T18:58:08.395Z
    - Last activity: 2026-12-25T18:58:08.473Z
    - The loop last moved it to: in_progress
    - Spent: 0ms and $0.00 in 1 agent run

    ## Goal

    - S-001 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:08.395Z

    > Title of S-001

    ### 2026-12-25T18:58:08.439Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185808433Z-S-001-fullstack-developer-74cd/).

    No result yet: at work since 2026-12-25T18:58:08.439Z, or killed since then.
  "{{checkout}}/.ralph/tasks/S-001/TIMELINE.md": |
    - 2026-12-25T18:58:08.395Z todo → in_progress: Title of S-001
    - 2026-12-25T18:58:08.439Z fullstack-developer starts on claude-opus-5-6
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
        "cost": 0.003687,
        "totalCost": 0.003687,
        "setbacks": {
          "step": 1
        },
        "approved": {},
        "learnings": [],
        "feedback": [],
        "commits": [],
        "mayPlan": true,
        "base": "main",
        "worktree": "{{worktrees}}/S-001"
      },
      "underway": {
        "stage": "implement",
        "run": "20261225T185808433Z-S-001-fullstack-developer-74cd",
        "start": "b1e3e1b3038470dbd5f74b04751973fc0849e220",
        "asked": [
          "S-001 works",
          ""
        ]
      }
    }
  "{{checkout}}/.ralph/tasks/S-002/.facts.json": '{"id":"S-002","history":[{"v":1,"ts":"2026-12-25T18:58:08.403Z","type":"story.transition","story":"S-002","from":"todo","to":"in_progress","note":"Title of S-002"},{"type":"run","run":"20261225T185808542Z-S-002-fullstack-developer-56b9","story":"S-002","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:08.548Z","activeSince":"2026-12-25T18:58:08.548Z","lastSeen":"2026-12-25T18:58:08.796Z","ms":0,"usage":{"input":6,"output":68,"cacheRead":8515,"cacheWrite":124},"cost":0.0037070000000000002,"spoke":false,"todos":[],"commits":["a45abac3dfacdc55cf22a2835a76be0c791b532e"],"files":["b.js"],"commands":[],"rulings":[],"warnings":[]}],"goal":{"title":"Title of S-002","description":"","acceptance":["S-002 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-002/ACTIVE-CONTEXT.md": |
    # Active context: S-002

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-002/CHANGELOG.md": |
    # Changes: S-002

    ## 2026-12-25T18:58:08.548Z fullstack-developer

    No result yet: at work since 2026-12-25T18:58:08.548Z, or killed since then.

    - `b.js`

    Checkpoint: `a45abac3dfacdc55cf22a2835a76be0c791b532e`
  "{{checkout}}/.ralph/tasks/S-002/PLAN.md": |
    # Plan: S-002

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-002/README.md": |
    # S-002: Title of S-002

    - Started: 2026-12-25T18:58:08.403Z
    - Last activity: 2026-12-25T18:58:08.796Z
    - The loop last moved it to: in_progress
    - Spent: 0ms and $0.0037 in 1 agent run

    ## Goal

    - S-002 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:08.403Z

    > Title of S-002

    ### 2026-12-25T18:58:08.548Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185808542Z-S-002-fullstack-developer-56b9/).

    No result yet: at work since 2026-12-25T18:58:08.548Z, or killed since then.
  "{{checkout}}/.ralph/tasks/S-002/TIMELINE.md": |
    - 2026-12-25T18:58:08.403Z todo → in_progress: Title of S-002
    - 2026-12-25T18:58:08.548Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:08.796Z saved as a45abac: b.js
  "{{checkout}}/.ralph/tasks/S-002/state.json": |
    {
      "v": 1,
      "progress": {
        "engineer": {
          "verdict": "complete",
          "summary": "Built b."
        },
        "warnings": [],
        "files": [
          "b.js"
        ],
        "checks": [],
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 0,
        "cost": 0.0037070000000000002,
        "totalCost": 0.0037070000000000002,
        "setbacks": {
          "step": 1
        },
        "approved": {},
        "learnings": [],
        "feedback": [],
        "commits": [],
        "mayPlan": true,
        "base": "main",
        "worktree": "{{worktrees}}/S-002",
        "seen": {
          "implement": {
            "prd": "",
            "answers": ""
          },
          "last": {
            "prd": "",
            "answers": ""
          }
        }
      },
      "underway": {
        "stage": "implement",
        "run": "20261225T185808542Z-S-002-fullstack-developer-56b9",
        "asked": [
          "S-002 works",
          ""
        ],
        "verdict": {
          "verdict": "complete",
          "summary": "Built b."
        }
      }
    }
  "{{checkout}}/.ralph/tasks/S-003/.facts.json": '{"id":"S-003","history":[{"v":1,"ts":"2026-12-25T18:58:08.410Z","type":"story.transition","story":"S-003","from":"todo","to":"in_progress","note":"Title of S-003"},{"type":"run","run":"20261225T185808594Z-S-003-fullstack-developer-086e","story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:08.599Z","activeSince":"2026-12-25T18:58:08.599Z","lastSeen":"2026-12-25T18:58:08.950Z","ms":351,"usage":{"input":6,"output":70,"cacheRead":8516,"cacheWrite":124},"cost":0.0037472,"spoke":false,"todos":[],"commits":["d46818db3c26661b57380d464abfdb22f070e9af"],"files":["c.js"],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:08.965Z","type":"story.transition","story":"S-003","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185809000Z-S-003-code-reviewer-fef9","story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:09.006Z","activeSince":"2026-12-25T18:58:09.006Z","lastSeen":"2026-12-25T18:58:09.179Z","ms":173,"usage":{"input":3,"output":100000,"cacheRead":2709,"cacheWrite":159},"cost":2.0013488,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"rejected","summary":"Needs changes.","feedback":"Name it better."},"result":"rejected"},{"v":1,"ts":"2026-12-25T18:58:09.195Z","type":"story.transition","story":"S-003","from":"review","to":"in_progress","note":"Name it better."},{"type":"run","run":"20261225T185809211Z-S-003-fullstack-developer-aff5","story":"S-003","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":2,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:09.218Z","activeSince":"2026-12-25T18:58:09.218Z","lastSeen":"2026-12-25T18:58:09.425Z","ms":207,"usage":{"input":6,"output":70,"cacheRead":8553,"cacheWrite":161},"cost":0.0039396,"spoke":false,"todos":[],"commits":["f7ed04edbf4993575a4f8379005c79ad0e975996"],"files":["c.js"],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:09.440Z","type":"story.transition","story":"S-003","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185809485Z-S-003-code-reviewer-fb3d","story":"S-003","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":2,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:09.491Z","activeSince":"2026-12-25T18:58:09.491Z","lastSeen":"2026-12-25T18:58:09.526Z","ms":0,"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0},"cost":0,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[],"rulings":[],"warnings":[]}],"goal":{"title":"Title of S-003","description":"","acceptance":["S-003 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-003/ACTIVE-CONTEXT.md": |
    # Active context: S-003

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-003/CHANGELOG.md": |
    # Changes: S-003

    ## 2026-12-25T18:58:08.599Z fullstack-developer

    > Did the work.

    - `c.js`

    Checkpoint: `d46818db3c26661b57380d464abfdb22f070e9af`

    ## 2026-12-25T18:58:09.218Z fullstack-developer, attempt 2

    > Did the work.

    - `c.js`

    Checkpoint: `f7ed04edbf4993575a4f8379005c79ad0e975996`
  "{{checkout}}/.ralph/tasks/S-003/PLAN.md": |
    # Plan: S-003

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-003/README.md": |
    # S-003: Title of S-003

    - Started: 2026-12-25T18:58:08.410Z
    - Last activity: 2026-12-25T18:58:09.526Z
    - The loop last moved it to: review
    - Spent: 731ms and $2.01 in 4 agent runs

    ## Goal

    - S-003 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:08.410Z

    > Title of S-003

    ### 2026-12-25T18:58:08.599Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185808594Z-S-003-fullstack-developer-086e/).

    > Did the work.

    Result: complete (351ms, $0.0037).

    **in_progress → review** at 2026-12-25T18:58:08.965Z

    ### 2026-12-25T18:58:09.006Z code-reviewer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185809000Z-S-003-code-reviewer-fef9/).

    > Needs changes.

    Result: rejected (173ms, $2.00).

    Feedback:

    > Name it better.

    **review → in_progress** at 2026-12-25T18:58:09.195Z

    ### 2026-12-25T18:58:09.218Z fullstack-developer, attempt 2

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185809211Z-S-003-fullstack-developer-aff5/).

    > Did the work.

    Result: complete (207ms, $0.0039).

    **in_progress → review** at 2026-12-25T18:58:09.440Z

    ### 2026-12-25T18:58:09.491Z code-reviewer, attempt 2

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185809485Z-S-003-code-reviewer-fb3d/).

    No result yet: at work since 2026-12-25T18:58:09.491Z, or killed since then.
  "{{checkout}}/.ralph/tasks/S-003/TIMELINE.md": |
    - 2026-12-25T18:58:08.410Z todo → in_progress: Title of S-003
    - 2026-12-25T18:58:08.599Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:08.800Z saved as d46818d: c.js
    - 2026-12-25T18:58:08.921Z ✓ check: sh check.sh (28ms)
    - 2026-12-25T18:58:08.950Z fullstack-developer: complete (351ms, $0.0037)
    - 2026-12-25T18:58:08.965Z in_progress → review: Did the work.
    - 2026-12-25T18:58:09.006Z code-reviewer starts on claude-opus-5-6
    - 2026-12-25T18:58:09.179Z code-reviewer: rejected (173ms, $2.00)
    - 2026-12-25T18:58:09.195Z review → in_progress: Name it better.
    - 2026-12-25T18:58:09.218Z fullstack-developer starts on claude-opus-5-6, attempt 2
    - 2026-12-25T18:58:09.319Z saved as f7ed04e: c.js
    - 2026-12-25T18:58:09.402Z ✓ check: sh check.sh (17ms)
    - 2026-12-25T18:58:09.425Z fullstack-developer: complete (208ms, $0.0039)
    - 2026-12-25T18:58:09.440Z in_progress → review: Did the work.
    - 2026-12-25T18:58:09.491Z code-reviewer starts on claude-opus-5-6, attempt 2
  "{{checkout}}/.ralph/tasks/S-003/state.json": |
    {
      "v": 1,
      "progress": {
        "engineer": {
          "verdict": "complete",
          "summary": "Did the work."
        },
        "reviewer": {
          "verdict": "rejected",
          "summary": "Needs changes.",
          "feedback": "Name it better."
        },
        "warnings": [],
        "files": [
          "c.js"
        ],
        "checks": [
          {
            "command": "sh check.sh",
            "ok": true,
            "ms": 16
          }
        ],
        "checkedTree": "eae78c8413f02706b43db650d2cbad745c2835af",
        "commands": [],
        "unreviewed": [],
        "failedAttempts": 1,
        "cost": 2.0090356,
        "totalCost": 2.0090356,
        "setbacks": {
          "step": 4,
          "baseFails": 0,
          "checks": 0,
          "silence": 0
        },
        "approved": {},
        "learnings": [],
        "feedback": [
          "Name it better."
        ],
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
          }
        },
        "leftAt": "f7ed04edbf4993575a4f8379005c79ad0e975996"
      },
      "underway": {
        "stage": "review",
        "run": "20261225T185809485Z-S-003-code-reviewer-fb3d",
        "start": "f7ed04edbf4993575a4f8379005c79ad0e975996",
        "asked": [
          "S-003 works",
          ""
        ]
      }
    }
  "{{checkout}}/.ralph/tasks/S-004/.facts.json": '{"id":"S-004","history":[{"v":1,"ts":"2026-12-25T18:58:08.416Z","type":"story.transition","story":"S-004","from":"todo","to":"in_progress","note":"Title of S-004"},{"type":"run","run":"20261225T185808638Z-S-004-fullstack-developer-c0be","story":"S-004","stage":"implement","role":"fullstack-developer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:08.643Z","activeSince":"2026-12-25T18:58:08.643Z","lastSeen":"2026-12-25T18:58:08.971Z","ms":328,"usage":{"input":6,"output":69,"cacheRead":8515,"cacheWrite":124},"cost":0.0037270000000000003,"spoke":false,"todos":[],"commits":["eaf2527f58dcceb7d23111d9ba61e7fb208a437d"],"files":["d.js"],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[],"verdict":{"verdict":"complete","summary":"Did the work."},"result":"complete"},{"v":1,"ts":"2026-12-25T18:58:08.979Z","type":"story.transition","story":"S-004","from":"in_progress","to":"review","note":"Did the work."},{"type":"run","run":"20261225T185809013Z-S-004-code-reviewer-d0ed","story":"S-004","stage":"review","role":"code-reviewer","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"ended","startedAt":"2026-12-25T18:58:09.019Z","activeSince":"2026-12-25T18:58:09.019Z","lastSeen":"2026-12-25T18:58:09.264Z","ms":245,"usage":{"input":6,"output":78,"cacheRead":5622,"cacheWrite":191},"cost":0.0036634000000000002,"spoke":false,"todos":[],"commits":["9f6a0a26c13cfe35e7725f101e46a66807fe26ea"],"files":["test/d.test.js"],"commands":[],"rulings":[],"warnings":[],"verdict":{"verdict":"approved","summary":"Added a test of d."},"result":"approved"},{"v":1,"ts":"2026-12-25T18:58:09.273Z","type":"story.transition","story":"S-004","from":"review","to":"testing","note":"Added a test of d."},{"type":"run","run":"20261225T185809304Z-S-004-qa-expert-e1d3","story":"S-004","stage":"qa","role":"qa-expert","model":"claude-opus-5-6","attempt":1,"hasAgent":true,"status":"running","startedAt":"2026-12-25T18:58:09.309Z","activeSince":"2026-12-25T18:58:09.309Z","lastSeen":"2026-12-25T18:58:09.445Z","ms":0,"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0},"cost":0,"spoke":false,"todos":[],"commits":[],"files":[],"commands":[{"kind":"check","command":"sh check.sh","ok":true}],"rulings":[],"warnings":[]}],"goal":{"title":"Title of S-004","description":"","acceptance":["S-004 works"],"notes":""}}'
  "{{checkout}}/.ralph/tasks/S-004/ACTIVE-CONTEXT.md": |
    # Active context: S-004

    No agent has reported anything that it learned, decided or assumed.
  "{{checkout}}/.ralph/tasks/S-004/CHANGELOG.md": |
    # Changes: S-004

    ## 2026-12-25T18:58:08.643Z fullstack-developer

    > Did the work.

    - `d.js`

    Checkpoint: `eaf2527f58dcceb7d23111d9ba61e7fb208a437d`

    ## 2026-12-25T18:58:09.019Z code-reviewer

    > Added a test of d.

    - `test/d.test.js`

    Checkpoint: `9f6a0a26c13cfe35e7725f101e46a66807fe26ea`
  "{{checkout}}/.ralph/tasks/S-004/PLAN.md": |
    # Plan: S-004

    No agent has written a todo list.
  "{{checkout}}/.ralph/tasks/S-004/README.md": |
    # S-004: Title of S-004

    - Started: 2026-12-25T18:58:08.416Z
    - Last activity: 2026-12-25T18:58:09.445Z
    - The loop last moved it to: testing
    - Spent: 573ms and $0.0074 in 3 agent runs

    ## Goal

    - S-004 works

    ## Reasoning

    The story has no description or notes.

    ## Plan

    The engineer has written no todo list.

    ## What happened

    **todo → in_progress** at 2026-12-25T18:58:08.416Z

    > Title of S-004

    ### 2026-12-25T18:58:08.643Z fullstack-developer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185808638Z-S-004-fullstack-developer-c0be/).

    > Did the work.

    Result: complete (328ms, $0.0037).

    **in_progress → review** at 2026-12-25T18:58:08.979Z

    ### 2026-12-25T18:58:09.019Z code-reviewer

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185809013Z-S-004-code-reviewer-d0ed/).

    > Added a test of d.

    Result: approved (245ms, $0.0037).

    **review → testing** at 2026-12-25T18:58:09.273Z

    ### 2026-12-25T18:58:09.309Z qa-expert

    On `claude-opus-5-6`; see [its folder](../../runs/20261225T185809304Z-S-004-qa-expert-e1d3/).

    No result yet: at work since 2026-12-25T18:58:09.309Z, or killed since then.
  "{{checkout}}/.ralph/tasks/S-004/TIMELINE.md": |
    - 2026-12-25T18:58:08.416Z todo → in_progress: Title of S-004
    - 2026-12-25T18:58:08.643Z fullstack-developer starts on claude-opus-5-6
    - 2026-12-25T18:58:08.804Z saved as eaf2527: d.js
    - 2026-12-25T18:58:08.925Z ✓ check: sh check.sh (22ms)
    - 2026-12-25T18:58:08.971Z fullstack-developer: complete (328ms, $0.0037)
    - 2026-12-25T18:58:08.979Z in_progress → review: Did the work.
    - 2026-12-25T18:58:09.019Z code-reviewer starts on claude-opus-5-6
    - 2026-12-25T18:58:09.241Z saved as 9f6a0a2: test/d.test.js
    - 2026-12-25T18:58:09.264Z code-reviewer: approved (245ms, $0.0037)
    - 2026-12-25T18:58:09.273Z review → testing: Added a test of d.
    - 2026-12-25T18:58:09.309Z qa-expert starts on claude-opus-5-6
    - 2026-12-25T18:58:09.396Z ✓ check: sh check.sh (21ms)
  "{{checkout}}/.ralph/tasks/S-004/state.json": |
    {
      "v": 1,
      "progress": {
        "engineer": {
          "verdict": "complete",
          "summary": "Did the work."
        },
        "reviewer": {
          "verdict": "approved",
          "summary": "Added a test of d."
        },
        "warnings": [],
        "files": [
          "d.js",
          "test/d.test.js"
        ],
        "checks": [
          {
            "command": "sh check.sh",
            "ok": true,
            "ms": 20
          }
        ],
        "checkedTree": "492a094c8b052a4b73d103735439db834e01cbeb",
        "commands": [],
        "unreviewed": [
          "test/d.test.js"
        ],
        "failedAttempts": 0,
        "cost": 0.0113418,
        "totalCost": 0.0113418,
        "setbacks": {
          "step": 3,
          "baseFails": 0,
          "checks": 0,
          "silence": 0
        },
        "approved": {
          "review": [
            "S-004 works"
          ]
        },
        "learnings": [],
        "feedback": [],
        "commits": [],
        "mayPlan": true,
        "base": "main",
        "worktree": "{{worktrees}}/S-004",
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
        "leftAt": "9f6a0a26c13cfe35e7725f101e46a66807fe26ea"
      },
      "underway": {
        "stage": "qa",
        "run": "20261225T185809304Z-S-004-qa-expert-e1d3",
        "start": "9f6a0a26c13cfe35e7725f101e46a66807fe26ea",
        "asked": [
          "S-004 works",
          ""
        ]
      }
    }
  "{{checkout}}/.ralph/transcripts.log": |
    6411 20261225T185808433Z-S-001-fullstack-developer-74cd
    6282 20261225T185808542Z-S-002-fullstack-developer-56b9
    6291 20261225T185808594Z-S-003-fullstack-developer-086e
    6287 20261225T185808638Z-S-004-fullstack-developer-c0be
    6411 20261225T185808433Z-S-001-fullstack-developer-74cd
    6282 20261225T185808542Z-S-002-fullstack-developer-56b9
    6287 20261225T185808638Z-S-004-fullstack-developer-c0be
    6291 20261225T185808594Z-S-003-fullstack-developer-086e
    6411 20261225T185808433Z-S-001-fullstack-developer-74cd
    6282 20261225T185808542Z-S-002-fullstack-developer-56b9
    6287 20261225T185808638Z-S-004-fullstack-developer-c0be
    6411 20261225T185808433Z-S-001-fullstack-developer-74cd
    6282 20261225T185808542Z-S-002-fullstack-developer-56b9
    4657 20261225T185809013Z-S-004-code-reviewer-d0ed
    4345 20261225T185809000Z-S-003-code-reviewer-fef9
    6411 20261225T185808433Z-S-001-fullstack-developer-74cd
    6282 20261225T185808542Z-S-002-fullstack-developer-56b9
    6234 20261225T185809211Z-S-003-fullstack-developer-aff5
    4657 20261225T185809013Z-S-004-code-reviewer-d0ed
    6411 20261225T185808433Z-S-001-fullstack-developer-74cd
    6282 20261225T185808542Z-S-002-fullstack-developer-56b9
    6440 20261225T185809211Z-S-003-fullstack-developer-aff5
  "{{checkout}}/agent/backlog.yaml": |
    project: shop
    stories:
      - id: S-001
        title: Title of S-001
        status: in_progress
        acceptance:
          - S-001 works
      - id: S-002
        title: Title of S-002
        status: in_progress
        acceptance:
          - S-002 works
      - id: S-003
        title: Title of S-003
        status: review
        acceptance:
          - S-003 works
      - id: S-004
        title: Title of S-004
        status: testing
        acceptance:
          - S-004 works
  "{{checkout}}/check.sh": |
    if [ -f b.js -a -f $HOME/hold ]; then
      touch litter $HOME/checking
      while [ -f $HOME/hold ]; do sleep 1; done
    fi
  "{{checkout}}/old.js": |
    old
  "{{checkout}}/ralph.yaml": |
    concurrency: 4
    checks:
      - sh check.sh
  "{{worktrees}}/S-001/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-001
  "{{worktrees}}/S-001/a.js": |
    half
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
  "{{worktrees}}/S-001/check.sh": |
    if [ -f b.js -a -f $HOME/hold ]; then
      touch litter $HOME/checking
      while [ -f $HOME/hold ]; do sleep 1; done
    fi
  "{{worktrees}}/S-001/old.js": |
    edited
  "{{worktrees}}/S-001/ralph.yaml": |
    concurrency: 4
    checks:
      - sh check.sh
  "{{worktrees}}/S-002/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-002
  "{{worktrees}}/S-002/agent/backlog.yaml": |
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
  "{{worktrees}}/S-002/b.js": |
    b
  "{{worktrees}}/S-002/check.sh": |
    if [ -f b.js -a -f $HOME/hold ]; then
      touch litter $HOME/checking
      while [ -f $HOME/hold ]; do sleep 1; done
    fi
  "{{worktrees}}/S-002/litter": ""
  "{{worktrees}}/S-002/old.js": |
    old
  "{{worktrees}}/S-002/ralph.yaml": |
    concurrency: 4
    checks:
      - sh check.sh
  "{{worktrees}}/S-003/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-003
  "{{worktrees}}/S-003/agent/backlog.yaml": |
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
  "{{worktrees}}/S-003/c.js": |
    second
  "{{worktrees}}/S-003/check.sh": |
    if [ -f b.js -a -f $HOME/hold ]; then
      touch litter $HOME/checking
      while [ -f $HOME/hold ]; do sleep 1; done
    fi
  "{{worktrees}}/S-003/old.js": |
    old
  "{{worktrees}}/S-003/ralph.yaml": |
    concurrency: 4
    checks:
      - sh check.sh
  "{{worktrees}}/S-004/.git": |
    gitdir: {{checkout}}/.git/worktrees/S-004
  "{{worktrees}}/S-004/agent/backlog.yaml": |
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
  "{{worktrees}}/S-004/check.sh": |
    if [ -f b.js -a -f $HOME/hold ]; then
      touch litter $HOME/checking
      while [ -f $HOME/hold ]; do sleep 1; done
    fi
  "{{worktrees}}/S-004/d.js": |
    meddled
  "{{worktrees}}/S-004/old.js": |
    old
  "{{worktrees}}/S-004/ralph.yaml": |
    concurrency: 4
    checks:
      - sh check.sh
  "{{worktrees}}/S-004/test/d.test.js": |
    reviewer
  "{{worktrees}}/S-004/test/e2e.test.js": |
    qa
indexes:
  "{{checkout}}": |
    100644 e100be292d535c69f7b01e7080a09197f2fd9cf2 0	agent/backlog.yaml
    100644 3f3cd0a5fc149074e43ce5016b834abc96f85d95 0	check.sh
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	old.js
    100644 60bfb9e810b3601b2f126b794589218038f18e9b 0	ralph.yaml
  "{{worktrees}}/S-001": |
    100644 e100be292d535c69f7b01e7080a09197f2fd9cf2 0	agent/backlog.yaml
    100644 3f3cd0a5fc149074e43ce5016b834abc96f85d95 0	check.sh
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	old.js
    100644 60bfb9e810b3601b2f126b794589218038f18e9b 0	ralph.yaml
  "{{worktrees}}/S-002": |
    100644 e100be292d535c69f7b01e7080a09197f2fd9cf2 0	agent/backlog.yaml
    100644 61780798228d17af2d34fce4cfbdf35556832472 0	b.js
    100644 3f3cd0a5fc149074e43ce5016b834abc96f85d95 0	check.sh
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	old.js
    100644 60bfb9e810b3601b2f126b794589218038f18e9b 0	ralph.yaml
  "{{worktrees}}/S-003": |
    100644 e100be292d535c69f7b01e7080a09197f2fd9cf2 0	agent/backlog.yaml
    100644 e019be006cf33489e2d0177a3837a2384eddebc5 0	c.js
    100644 3f3cd0a5fc149074e43ce5016b834abc96f85d95 0	check.sh
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	old.js
    100644 60bfb9e810b3601b2f126b794589218038f18e9b 0	ralph.yaml
  "{{worktrees}}/S-004": |
    100644 e100be292d535c69f7b01e7080a09197f2fd9cf2 0	agent/backlog.yaml
    100644 3f3cd0a5fc149074e43ce5016b834abc96f85d95 0	check.sh
    100644 4bcfe98e640c8284511312660fb8709b0afa888e 0	d.js
    100644 3367afdbbf91e638efe983616377c60477cc6612 0	old.js
    100644 60bfb9e810b3601b2f126b794589218038f18e9b 0	ralph.yaml
    100644 41761ed0723e9d76a62fe97149c4ae8a9803affc 0	test/d.test.js
objects:
  3367afdbbf91e638efe983616377c60477cc6612:
    blob: |
      old
  3f3cd0a5fc149074e43ce5016b834abc96f85d95:
    blob: |
      if [ -f b.js -a -f $HOME/hold ]; then
        touch litter $HOME/checking
        while [ -f $HOME/hold ]; do sleep 1; done
      fi
  41761ed0723e9d76a62fe97149c4ae8a9803affc:
    blob: |
      reviewer
  492a094c8b052a4b73d103735439db834e01cbeb:
    tree: |
      040000 tree a76e70f900e813930c3aa87293c9527b50291c68	agent
      100644 blob 3f3cd0a5fc149074e43ce5016b834abc96f85d95	check.sh
      100644 blob 4bcfe98e640c8284511312660fb8709b0afa888e	d.js
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	old.js
      100644 blob 60bfb9e810b3601b2f126b794589218038f18e9b	ralph.yaml
      040000 tree c19b02964239cdaa55ac98a5188652c1c8991748	test
  4bcfe98e640c8284511312660fb8709b0afa888e:
    blob: |
      d
  60bfb9e810b3601b2f126b794589218038f18e9b:
    blob: |
      concurrency: 4
      checks:
        - sh check.sh
  61780798228d17af2d34fce4cfbdf35556832472:
    blob: |
      b
  79308547db56e500ad4024737a72fd2784cda77a:
    tree: |
      040000 tree a76e70f900e813930c3aa87293c9527b50291c68	agent
      100644 blob 3f3cd0a5fc149074e43ce5016b834abc96f85d95	check.sh
      100644 blob 4bcfe98e640c8284511312660fb8709b0afa888e	d.js
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	old.js
      100644 blob 60bfb9e810b3601b2f126b794589218038f18e9b	ralph.yaml
  7a009b586b7cc1cbff60acbdd210d01aa8acb29e:
    tree: |
      040000 tree a76e70f900e813930c3aa87293c9527b50291c68	agent
      100644 blob 9c59e24b8393179a5d712de4f990178df5734d99	c.js
      100644 blob 3f3cd0a5fc149074e43ce5016b834abc96f85d95	check.sh
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	old.js
      100644 blob 60bfb9e810b3601b2f126b794589218038f18e9b	ralph.yaml
  8d74c54bdbc63183894afbf105eb422b2750c797:
    tree: |
      040000 tree a76e70f900e813930c3aa87293c9527b50291c68	agent
      100644 blob 3f3cd0a5fc149074e43ce5016b834abc96f85d95	check.sh
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	old.js
      100644 blob 60bfb9e810b3601b2f126b794589218038f18e9b	ralph.yaml
  9c59e24b8393179a5d712de4f990178df5734d99:
    blob: |
      first
  9f6a0a26c13cfe35e7725f101e46a66807fe26ea:
    commit: |
      tree 492a094c8b052a4b73d103735439db834e01cbeb
      parent eaf2527f58dcceb7d23111d9ba61e7fb208a437d
      author test <test@example.com> 1798225089 +0000
      committer test <test@example.com> 1798225089 +0000

      Checkpoint of S-004
  a45abac3dfacdc55cf22a2835a76be0c791b532e:
    commit: |
      tree be757a6a736b6183868f498b9f9a26b546312c74
      parent b1e3e1b3038470dbd5f74b04751973fc0849e220
      author test <test@example.com> 1798225088 +0000
      committer test <test@example.com> 1798225088 +0000

      Checkpoint of S-002
  a76e70f900e813930c3aa87293c9527b50291c68:
    tree: |
      100644 blob e100be292d535c69f7b01e7080a09197f2fd9cf2	backlog.yaml
  b1e3e1b3038470dbd5f74b04751973fc0849e220:
    commit: |
      tree 8d74c54bdbc63183894afbf105eb422b2750c797
      author test <test@example.com> 1798225087 +0000
      committer test <test@example.com> 1798225087 +0000

      Start
  be757a6a736b6183868f498b9f9a26b546312c74:
    tree: |
      040000 tree a76e70f900e813930c3aa87293c9527b50291c68	agent
      100644 blob 61780798228d17af2d34fce4cfbdf35556832472	b.js
      100644 blob 3f3cd0a5fc149074e43ce5016b834abc96f85d95	check.sh
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	old.js
      100644 blob 60bfb9e810b3601b2f126b794589218038f18e9b	ralph.yaml
  c19b02964239cdaa55ac98a5188652c1c8991748:
    tree: |
      100644 blob 41761ed0723e9d76a62fe97149c4ae8a9803affc	d.test.js
  d46818db3c26661b57380d464abfdb22f070e9af:
    commit: |
      tree 7a009b586b7cc1cbff60acbdd210d01aa8acb29e
      parent b1e3e1b3038470dbd5f74b04751973fc0849e220
      author test <test@example.com> 1798225088 +0000
      committer test <test@example.com> 1798225088 +0000

      Checkpoint of S-003
  e019be006cf33489e2d0177a3837a2384eddebc5:
    blob: |
      second
  e100be292d535c69f7b01e7080a09197f2fd9cf2:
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
  eae78c8413f02706b43db650d2cbad745c2835af:
    tree: |
      040000 tree a76e70f900e813930c3aa87293c9527b50291c68	agent
      100644 blob e019be006cf33489e2d0177a3837a2384eddebc5	c.js
      100644 blob 3f3cd0a5fc149074e43ce5016b834abc96f85d95	check.sh
      100644 blob 3367afdbbf91e638efe983616377c60477cc6612	old.js
      100644 blob 60bfb9e810b3601b2f126b794589218038f18e9b	ralph.yaml
  eaf2527f58dcceb7d23111d9ba61e7fb208a437d:
    commit: |
      tree 79308547db56e500ad4024737a72fd2784cda77a
      parent b1e3e1b3038470dbd5f74b04751973fc0849e220
      author test <test@example.com> 1798225088 +0000
      committer test <test@example.com> 1798225088 +0000

      Checkpoint of S-004
  f7ed04edbf4993575a4f8379005c79ad0e975996:
    commit: |
      tree eae78c8413f02706b43db650d2cbad745c2835af
      parent d46818db3c26661b57380d464abfdb22f070e9af
      author test <test@example.com> 1798225089 +0000
      committer test <test@example.com> 1798225089 +0000

      Checkpoint of S-003
modified: {}
