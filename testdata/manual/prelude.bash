# What a reader of the manual is assumed to have. cmd/mcpg/manual_test.go runs
# this before each page's commands, and sets the variables.
set -euo pipefail

# The reader's server is the demo, and npx finds only what is installed.
program() { printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }
mkdir bin src .vscode && PATH=$PWD/bin:$PATH
program node "exec '$MCPG' inspector mock '$PWD/server.jsonl'"
program npx '[ "$1" = -y ] && shift; server=${1##*server-}; shift; exec "$NODE" "$PEERS/server-$server/dist/index.js" "$@"'
program xdg-open true

# Whatever listens is left running until the next one, so that curl can ask it.
stop() { if [ -n "${listener-}" ]; then kill "$listener"; wait "$listener"; listener=; fi; }
listen() {
  stop
  : >listener.log
  "$MCPG" "$@" 2>listener.log &
  listener=$!
  until grep -q "http://$ADDRESS" listener.log; do
    kill -0 "$listener" || { cat listener.log; return 1; }
    sleep 0.01
  done
}

mcpg() {
  case " $* " in
  # These wait for a person, so only their flags are checked.
  *" inspector tui "* | *" inspector watch "* | *" inspector login "* | *" inspector approve "*) "$MCPG" "$@" --help >/dev/null ;;
  # These need a team's server or a server that fails, or never end.
  *".example.com"* | *" inspector shrink "* | *" --follow "* | *" inspector test "*" --watch "*) "$MCPG" "$1" "$2" --help "${@:3}" >/dev/null ;;
  *" inspector serve "*) listen "$@" --bind "$ADDRESS" ;;
  *" --listen "*" -- "*) listen "${@/#7847/$ADDRESS}" ;;
  *" --listen "*) listen "$@" --listen "$ADDRESS" ;;
  *) "$MCPG" "$@" ;;
  esac
}
afresh() { stop; cp server.jsonl session.jsonl; }
make() { command make --dry-run -C "$ROOT" "$@" >/dev/null; }
claude() { while [ "$1" != -- ]; do shift; done; shift; "$@"; }
curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }

"$MCPG" inspector call demo search_products query=grinder --record server.jsonl >/dev/null
mkdir sessions tests recorded-tests
echo '{target: demo, tests: [{name: a refund, steps: [{call: search_products, arguments: {query: grinder}}]}]}' | tee cart.yaml >tests/shop.yaml
for copy in session.jsonl old.jsonl monday.jsonl tuesday.jsonl sessions/refunds.jsonl recorded-tests/search.jsonl; do cp server.jsonl $copy; done
echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' | "$MCPG" inspector record --library sessions --run nightly-42 -- node >/dev/null
echo 'rules: [{tool: "search_*", action: flag}]' | tee policy.yaml >stricter.yaml
echo '{"query":"grinder"}' >query.json
echo '{"servers":{"github":{"command":"node"}}}' >.vscode/mcp.json
"$MCPG" inspector user add lead --role admin --access users.yaml >/dev/null
"$MCPG" inspector mock server.jsonl --listen "$SERVER" 2>server.log &
server=$!
trap 'stop; kill $server' EXIT
until grep -qs http:// server.log; do kill -0 $server && sleep 0.01; done
set -x
