package verbs

import (
	"fmt"
	"testing"

	"github.com/spf13/cobra"

	"mcpg/target"
)

func TestFlagsHoldForTargetsAddedOnScreen(t *testing.T) {
	t.Setenv(bearerVariable, "")
	const home, away = "http://127.0.0.1:1", "http://127.0.0.1:2"
	for _, c := range []struct {
		given, first, then string
		ofMany             bool
		want               string
	}{
		{first: "demo", then: "stdio:server", want: "7 map[A:1] map[]"},
		{first: "demo", then: "stdio:server", ofMany: true, want: "7 map[] map[]"},
		{first: "demo", then: home, want: "7 map[] map[X-Key:k]"},
		{first: home, then: home + "/other", want: "7 map[] map[X-Key:k]"},
		{first: home, then: away, want: "7 map[] map[]"},
		{given: home, first: away, then: away, want: "7 map[] map[]"},
		{given: home, first: away, then: home + "/other", want: "7 map[] map[X-Key:k]"},
	} {
		cmd := &cobra.Command{}
		flags := addHubFlags(cmd)
		if err := cmd.ParseFlags([]string{"--timeout-ms=7", "--env=A=1", "--header=X-Key=k"}); err != nil {
			t.Fatal(err)
		}
		if c.given != "" {
			flags.credited = []target.Spec{{URL: c.given}}
		}
		lay := flags.forAdded()
		var spec target.Spec
		for _, text := range []string{c.first, c.then} {
			parsed, err := target.Parse(text)
			if err == nil {
				spec, err = lay(parsed, c.ofMany)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		if got := fmt.Sprint(spec.TimeoutMs, spec.Env, spec.Headers); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
