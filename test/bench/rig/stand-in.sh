#!/bin/sh
# The `claude` that both tools find. It does a story at once, or with BENCH_RATE set streams that many lines a second.
case "$*" in
  --version) echo "2.1.358 (Claude Code)"; exit ;;
  "auth status") echo '{"loggedIn":true,"authMethod":"claude.ai"}'; exit ;;
  *--input-format*)
    read -r _
    echo '{"type":"control_response","response":{"subtype":"success","request_id":"initialize"}}'
    read -r _ ;;
  *) cat > /dev/null ;;
esac

case "$*" in
  *'"approved"'*) verdict=approved ;;
  *)
    verdict=complete
    echo "Made by $$" > "work-$$.txt"
    [ -z "$BENCH_RATE" ] || node "$BENCH_STREAM" ;;
esac

echo '{"type":"assistant","message":{"id":"last","model":"claude-sonnet-4-5","content":[{"type":"text","text":"<promise>COMPLETE</promise>"}]}}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"<promise>COMPLETE</promise>","structured_output":{"verdict":"'$verdict'","summary":"Done."}}'
