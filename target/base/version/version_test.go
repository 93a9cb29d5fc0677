package version

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
)

func TestTheNameComesFromTheBuildInfo(t *testing.T) {
	const pseudo = "v0.0.0-20261226105200-5ecccdf00000"
	for recorded, want := range map[string]string{"v1.2.3": "v1.2.3", pseudo: pseudo, "(devel)": "dev", "": "dev"} {
		got := nameIn(&debug.BuildInfo{Main: debug.Module{Version: recorded}})
		if got != want {
			t.Errorf("the module version %q is named %q, want %q", recorded, got, want)
		}
	}
}

func TestBuildsThatShareANameAreToldApart(t *testing.T) {
	older, newer := filepath.Join(t.TempDir(), "mcpg"), filepath.Join(t.TempDir(), "mcpg")
	for path, content := range map[string]string{older: "old", newer: "newer"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, wantSame := range map[string]bool{"dev": false, "v1.2.3-dirty": false, "v1.2.3+dirty": false, "v1.2.3": true} {
		same := buildOf(name, older) == buildOf(name, newer)
		if same != wantSame {
			t.Errorf("two programs named %q count as one build: %v, want %v", name, same, wantSame)
		}
	}
}
