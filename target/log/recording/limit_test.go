package recording

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"mcpg/target/base/fault"
)

func gzipped(t *testing.T, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	succeed(writer.Write([]byte(text)))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestALineOverTheLimitIsRefusedByName(t *testing.T) {
	header, _, _ := strings.Cut(frozenText(), "\n")
	long := strings.Repeat("a", 5<<20)
	frame := `{"seq":1,"ts_ms":1,"direction":"sent","channel":"stdio","body":"` + long + `"}`
	for name, file := range map[string]struct{ text, place string }{
		"plain":             {header + "\n" + frame + "\n", "line 2: "},
		"with no line end":  {header + "\n" + frame, "line 2: "},
		"gzip":              {gzipped(t, header+"\n"+frame+"\n"), "line 2: "},
		"spread over lines": {"{\n" + header[1:] + "\n" + frame, "entry 2: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("MCPG_INSPECTOR_MAX_LINE_MIB", "2")
			_, err := indexText(t, file.text)
			want := file.place + "it is longer than the limit of 2 MiB; raise that with MCPG_INSPECTOR_MAX_LINE_MIB"
			if !fault.Is(err, fault.TooLarge) || !strings.HasSuffix(err.Error(), want) {
				t.Fatalf("got %v, want %s", err, want)
			}

			t.Setenv("MCPG_INSPECTOR_MAX_LINE_MIB", "6")
			log := succeed(indexText(t, file.text))
			if succeed(log.Frame(1)).Body != long {
				t.Error("with a higher limit, the frame is not read whole")
			}
		})
	}
}

func TestAGzipFileThatExpandsPastTheLimitIsRefused(t *testing.T) {
	bomb := gzipped(t, frozenText()) + strings.Repeat(gzipped(t, strings.Repeat(" ", 1<<20)+"\n"), 300)
	_, err := indexText(t, bomb)
	if !fault.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), "over 256 MiB and 200 times its size") {
		t.Errorf("got %v", err)
	}
}
