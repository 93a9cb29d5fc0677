package foreign

import (
	"errors"
	"strings"
	"testing"

	"mcpg/target/wire"
)

func TestALargeFileOfSomethingElseIsRefusedEarly(t *testing.T) {
	const repeats = 1 << 20
	for name, text := range map[string]string{
		"one object":    `{"rows":[` + strings.Repeat(`"012345",`, repeats) + `0]}`,
		"nested arrays": `[[` + strings.Repeat(`"012345",`, repeats) + `0]]`,
		"one string":    `"` + strings.Repeat("01234567", repeats) + `"`,
		"a chat":        `{"messages":[` + strings.Repeat(`{"id":1},`, repeats) + `{}]}`,
		"lines":         strings.Repeat(`{"id":1}`+"\n", repeats),
	} {
		file := strings.NewReader(text)
		source, err := Sniff(file)
		if err == nil {
			_, err = source.Import("", Sink{Frame: func(wire.Frame) error { return nil }})
		}
		if read := len(text) - file.Len(); !errors.Is(err, ErrUnknown) || read > 3*probeBytes {
			t.Errorf("%s: read %d bytes, and got %v", name, read, err)
		}
	}
}

func TestALongFirstRecordOfAKnownFormatIsRead(t *testing.T) {
	source, err := Sniff(strings.NewReader(`[{"direction":"request","message":{"data":"` + strings.Repeat("x", 3*probeBytes) + `"}}]`))
	if err != nil || len(source.First) < 3*probeBytes {
		t.Errorf("got a first record of %d bytes, and %v", len(source.First), err)
	}
}
