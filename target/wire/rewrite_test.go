package wire

import (
	"strings"
	"testing"
)

func TestRewriteChangesKeysAndScalarsInTheirOrder(t *testing.T) {
	upper := func(scalar JSON) JSON {
		if scalar.IsString() {
			return Quote(strings.ToUpper(scalar.Str()))
		}
		return scalar
	}
	for value, want := range map[JSON]JSON{
		``:    ``,
		`"a"`: `"A"`,
		`{"z": [1.50, "b", {}], "a\"": {"c": null}, "e": []}`: `{"Z":[1.50,"B",{}],"A\"":{"C":null},"E":[]}`,
	} {
		got := value.Rewrite(upper)
		if got != want {
			t.Errorf("%s became %s, want %s", value, got, want)
		}
	}
}
