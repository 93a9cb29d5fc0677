package redact

import (
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// forSeeds checks a property on the same examples in every run.
func forSeeds(t *testing.T, examples *rapid.Generator[string], check func(example string) bool) {
	t.Helper()
	for seed := range 1000 {
		if example := examples.Example(seed); !check(example) {
			t.Fatalf("seed %d: %s", seed, example)
		}
	}
}

var harmlessText = rapid.StringMatching(`([a-z]{1,3}[ ,.:="'{}\[\]\\/%\né😀<-]{1,2}){0,8}`)

func quoted(text string) string {
	encoded, err := json.Marshal(text)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

// buried wraps a JSON value in objects, arrays and strings.
func buried(values *rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		value := values.Draw(t, "value")
		for range rapid.IntRange(0, 4).Draw(t, "depth") {
			sibling := quoted(harmlessText.Draw(t, "sibling"))
			value = rapid.SampledFrom([]string{
				`{"a":` + sibling + `, "b" : ` + value + `}`,
				`[` + value + `,1e3,` + sibling + `]`,
				`{"text":` + quoted(value) + `}`,
			}).Draw(t, "wrapped")
		}
		return value
	})
}

func validAtEveryLevel(document string) bool {
	decoder := json.NewDecoder(strings.NewReader(document))
	for afterText := false; json.Valid([]byte(document)); {
		token, err := decoder.Token()
		if err != nil {
			return true
		}
		text, _ := token.(string)
		if afterText && !validAtEveryLevel(text) {
			return false
		}
		afterText = text == "text"
	}
	return false
}

func TestPlantedCredentialNeverSurvives(t *testing.T) {
	const core = "90210777"
	const known = `k"/ é` + core
	planted := rapid.Custom(func(t *rapid.T) string {
		inText := rapid.SampledFrom([]string{
			known, url.QueryEscape(known), githubPAT + core, jwt + core, "Bearer a" + core, "password=a" + core, "x://u:" + core + "@h",
		}).Draw(t, "credential")
		return rapid.SampledFrom([]string{
			quoted(harmlessText.Draw(t, "before") + " " + inText + " " + harmlessText.Draw(t, "after")),
			`{"password":` + core + `}`,
			`{"apiKey":[` + quoted(harmlessText.Draw(t, "start")+core+"z") + `]}`,
		}).Draw(t, "planted")
	})
	forSeeds(t, buried(planted), func(frame string) bool {
		r := newRedactor(t)
		r.Learn("bearer", known)
		got := r.Frame(frame)
		return !strings.Contains(got, core) && validAtEveryLevel(got) && r.Frame(got) == got
	})
}

func TestHarmlessFrameIsUnchanged(t *testing.T) {
	values := rapid.OneOf(rapid.Map(harmlessText, quoted), rapid.Map(rapid.Int(), strconv.Itoa))
	r := newRedactor(t)
	r.Learn("bearer", random)
	forSeeds(t, buried(values), func(frame string) bool { return r.Frame(frame) == frame })
}

func FuzzFrame(f *testing.F) {
	for _, template := range append(frameCases, textCases...) {
		input, _ := expand(template)
		f.Add(input)
		f.Add(quoted(input))
	}
	f.Fuzz(func(t *testing.T, body string) {
		r := newRedactor(t)
		r.Learn("bearer", "hunter2hunter2")
		r.Learn("bearer", "n")
		got := r.Frame(body)
		if json.Valid([]byte(body)) && !json.Valid([]byte(got)) {
			t.Errorf("%s became invalid: %s", body, got)
		}
		if got != body && !IsMasked(got) {
			t.Errorf("%s changed without a marker: %s", body, got)
		}
		r.Text(body)
		r.Header("Cookie", body)
		r.Command(strings.Fields(body))
	})
}
