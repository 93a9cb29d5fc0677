package oauth

import (
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFrozenLoginsReadAndWriteBack(t *testing.T) {
	readAndWriteBack(t, "logins-v1.json")
	readAndWriteBack(t, "logins-v1-choices.json")
	readAndWriteBack(t, "logins-v1-centres.json")
}

func readAndWriteBack(t *testing.T, name string) {
	sample, err := os.ReadFile(filepath.Join("../../testdata/frozen", name))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "logins.json")
	t.Setenv(FileVariable, path)
	if err := os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(string(sample), "\n", "\r\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := editFile(t.Context(), func(file *loginFile) bool {
		l := file.find("https://shop.example/mcp")
		if l.RefreshToken != "sample-refresh" || l.Client.Method != methodPost || !l.expiring() {
			t.Errorf("read %+v", l)
		}
		return true
	}); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(path)
	if string(written) != string(sample) {
		t.Errorf("wrote %s", written)
	}
	info, _ := os.Stat(path)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"kind":"mcpg-inspector-logins","version":2,"logins":{}}`: "is version 2",
		`{"kind":"mcpg-inspector-logins","ver`:                     "is damaged",
		`{"mcpServers":{}}`:                                        "not a file of saved logins",
	} {
		path := filepath.Join(t.TempDir(), "logins.json")
		t.Setenv(FileVariable, path)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := editFile(t.Context(), func(*loginFile) bool { return true })
		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), want) || string(after) != text {
			t.Errorf("%s: got %v, and left %s", text, err, after)
		}
	}
}

func TestCanonical(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://me:pw@Shop.Example:443/MCP/?key=1#top": "https://shop.example/MCP",
		"http://[::1]:8080/":                            "http://[::1]:8080",
	} {
		u, _ := url.Parse(address)
		if canonical(u) != want {
			t.Errorf("%s: got %s", address, canonical(u))
		}
	}
}

func TestCheckURL(t *testing.T) {
	for address, want := range map[string]bool{
		"https://id.example/token": true, "http://localhost:1/x": true, "http://[::1]/": true, "http://127.0.0.1:9": true,
		"http://id.example": false, "http://localhost.example": false, "http://127.0.0.1@id.example": false,
		"javascript:void(0)": false, "ftp://127.0.0.1/": false, "/token": false, "https:///token": false,
	} {
		_, err := checkURL(address)
		if (err == nil) != want {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestOnlyAnInternalServerLeadsToInternalAddresses(t *testing.T) {
	for _, c := range []struct {
		dialled, server string
		allowed         bool
	}{
		{"10.0.0.5", "203.0.113.7", false}, {"::ffff:192.168.1.1", "203.0.113.7", false}, {"fe80::1", "203.0.113.7", false},
		{"10.0.0.5", "10.0.0.6", true}, {"10.0.0.5", "127.0.0.1", true}, {"203.0.113.8", "203.0.113.7", true},
	} {
		err := checkAddress(netip.MustParseAddr(c.dialled), []netip.Addr{netip.MustParseAddr(c.server)})
		if (err == nil) != c.allowed {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestParseChallenge(t *testing.T) {
	for _, header := range []string{
		`Bearer resource_metadata="https://a.example/m", scope="a b"`,
		`Basic realm="x", bearer Scope="a b",resource_metadata="https://a.example/m"`,
		`Bearer realm="", scope="a b", resource_metadata="https://a.example/m", error=""`,
	} {
		c := ParseChallenge(401, header)
		if c.metadataURL != "https://a.example/m" || !slices.Equal(c.Scopes, []string{"a", "b"}) {
			t.Errorf("%s: got %+v", header, c)
		}
	}
}
