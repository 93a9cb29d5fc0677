package stdio

import (
	"slices"
	"testing"
)

func TestBatchFilesAreKnownByName(t *testing.T) {
	for path, want := range map[string]bool{`C:\node\npx.cmd`: true, `RUN.BAT. `: true, `C:\a.cmd\node.exe`: false} {
		if got := isBatchFile(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

func TestBatchArgumentsStayText(t *testing.T) {
	got, err := batchCommandLine(`C:\Program Files\npx.cmd`, []string{"-y", "", "http://h/?a=1&b=2", `say "a|b"`, `C:\my dir\`, `a\"b`, "%PATH%"})
	want := `cmd.exe /d /e:on /v:off /s /c ""C:\Program Files\npx.cmd" -y "" "http://h/?a=1&b=2" "say ""a|b""" "C:\my dir\\" "a\\""b" "%%cd:~,%PATH%%cd:~,%""`
	if err != nil || got != want {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
	if _, err := batchCommandLine("a.cmd", []string{"two\nlines"}); err == nil {
		t.Error("a line break was accepted")
	}
}

func TestWithheldNamesIgnoreCaseOnlyOnWindows(t *testing.T) {
	environ := []string{"Token=1", "A=2"}
	got := without(environ, []string{"TOKEN"}, "windows")
	if !slices.Equal(got, environ[1:]) {
		t.Errorf("windows: got %q", got)
	}
	if got := without(environ, []string{"TOKEN"}, "linux"); !slices.Equal(got, environ) {
		t.Errorf("linux: got %q", got)
	}
}
