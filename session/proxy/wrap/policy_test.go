package wrap

import (
	"strings"
	"testing"
)

func TestAPolicyReachesAnEntryThatWasEditedByHand(t *testing.T) {
	home(t)
	path := write(t, "mcp.json", `{"mcpServers": {
		"far": {"url": "https://example.com/mcp", "headers": {"Team": "blue"}},
		"near": {"command": "near-server"}}}`)
	wrapFile(t, path, Recorder{Remote: true})
	edits := strings.NewReplacer(`"Team": "blue"`, `"Team": "blue", "NO_PROXY": "*"`, `"near", "--"`, `"near", "--cwd", "/srv", "--"`)
	write(t, path, edits.Replace(read(t, path)))
	plan := wrapFile(t, path, Recorder{Policy: write(t, "policy.yaml", "rules: [{tool: a, action: block}]")})
	if len(plan.Skipped) > 0 || strings.Count(read(t, path), policyFlag) != 2 {
		t.Errorf("skipped %v, and wrote %s", plan.Skipped, read(t, path))
	}
}

func TestARuleAboutAServerThatIsNotRecordedGetsAWarning(t *testing.T) {
	home(t)
	path := write(t, "servers.json", `{"mcpServers": {"web": {"url": "https://example.com/mcp"}, "mail": {"command": "m"}, "crm": {"command": "c"}}}`)
	rules := write(t, "policy.yaml", "rules: [{server: [mail, mial], carries: {server: 'CR*'}, action: block}, {after: {server: web}, action: flag}]")
	for range 2 { // the second time they are wrapped already
		warnings := wrapFile(t, path, Recorder{Policy: rules}).Warnings
		if len(warnings) != 2 || !strings.Contains(warnings[0], `"mial"`) || !strings.Contains(warnings[1], `"web"`) {
			t.Errorf("got %q", warnings)
		}
	}
}
