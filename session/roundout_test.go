package session

import (
	"os"
	"path/filepath"
	"testing"

	"mcpg/target"
	"mcpg/target/wire"
)

// editedServer lists one tool, named as the file "tool" says, whose page is ui://NAME.
const editedServer = `
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  tool=$(cat tool)
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"app","version":"1"}}' ;;
  *tools/list*) result='{"tools":[{"name":"'$tool'","_meta":{"ui":{"resourceUri":"ui://'$tool'"}}}]}' ;;
  *tools/call*) result='{"content":[]}' ;;
  *resources/read*) result='{"contents":[{"text":"<svg>"}]}' ;;
  *) continue ;;
  esac
  echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done`

func TestAnExportReplaysTheListOnShowAndTheCalledToolsPage(t *testing.T) {
	ctx := t.Context()
	dir := t.TempDir()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	open := func(text string, options Options) *Session {
		spec, err := target.Parse(text)
		check(err)
		if spec.Kind() != target.Recording {
			spec = spec.With(target.Spec{Cwd: dir, ProtocolVersion: wire.LatestLegacy})
		}
		s, err := New(ctx, spec, options)
		check(err)
		t.Cleanup(func() { _ = s.Close() })
		return s
	}
	check(os.WriteFile(filepath.Join(dir, "server.sh"), []byte(editedServer), 0o600))
	live := open("stdio:sh server.sh", Options{Browse: true})
	for _, tool := range []string{"before", "edited", "refreshed"} {
		check(os.WriteFile(filepath.Join(dir, "tool"), []byte(tool), 0o600))
		if tool == "edited" {
			live.Disconnect()
		}
		check(live.Connect(ctx))
		_, err := live.List(ctx, wire.Tools)
		check(err)
	}
	_, err := live.CallTool(ctx, Invocation{Name: "refreshed"})
	check(err)
	live.RoundOut(ctx)
	exported, err := os.Create(filepath.Join(dir, "export.jsonl"))
	check(err)
	_, err = live.Log().Copy(ctx, exported)
	check(err)
	check(exported.Close())

	replayed := open("recording:"+exported.Name(), Options{})
	check(replayed.Connect(ctx))
	tools, err := replayed.List(ctx, wire.Tools)
	if err != nil || len(tools) != 1 || tools[0].Get("name").Str() != "refreshed" {
		t.Errorf("the replayed list is %s, %v", tools, err)
	}
	_, err = replayed.Read(ctx, "ui://refreshed", nil)
	check(err)
}
