package replay

import (
	"fmt"
	"strings"
	"testing"

	"mcpg/target/wire"
)

// Values that are too long to guess.
const (
	budget  = "doxcnTq7WF29zgeh6NZ4xGBA2TX"
	roadmap = "doxcnK3vp0Ld8RmY1uHc5sJe9Qw"
	minutes = "doxcnB8sYf3Hn6KdR0wZp5Vm2Lq"
	apiKey  = "Zx81kQ72mWp04Lr5Tn93vBc6Hj2Ydq"
)

// expectation is the answer n, with or without a caveat, or else a miss with some words.
type expectation struct {
	arguments string
	n         wire.JSON
	caveat    bool
	miss      string
}

func (e expectation) check(t *testing.T, player *Player) {
	t.Helper()
	got := answer(t, player, "tools/call", wire.JSON(`{"name":"stock","arguments":`+e.arguments+"}"))
	hasCaveat := got.Get(string(MatchedThroughMask)) != ""
	if got.Get("result", "n") != e.n || hasCaveat != e.caveat || !strings.Contains(got.Get("miss").Str(), e.miss) {
		t.Errorf("got %s, want %+v", got, e)
	}
}

func TestCallsThatDifferedInAMaskedValueStayDifferent(t *testing.T) {
	const ambiguous = "matches 2 recorded requests through a mask"
	doc := func(value string) string { return `{"doc":"` + value + `"}` }
	for name, c := range map[string]struct {
		recorded []string // the arguments of calls whose answers count from 1
		asked    []expectation
	}{
		"long ids": {[]string{doc(budget), doc(roadmap)}, []expectation{
			{arguments: doc(roadmap), n: "2"}, {arguments: doc(roadmap), n: "2"}, {arguments: doc(budget), n: "1"},
			{arguments: doc(minutes), miss: ambiguous}, {arguments: doc("[redacted:custom:2]"), n: "2"},
		}},
		"an id that another call had": {[]string{doc(budget), `{"doc":"` + roadmap + `","delete":true}`}, []expectation{
			{arguments: doc(roadmap), miss: "not in the recording"}, {arguments: doc("[redacted:custom:2]"), miss: "not in the recording"},
			{arguments: doc(minutes), n: "1", caveat: true},
		}},
		"guessable values": {[]string{doc("pin-1234"), doc("pin-5678")}, []expectation{
			{arguments: doc("pin-5678"), miss: ambiguous}, {arguments: doc("[redacted:custom:2]"), n: "2"},
		}},
		"one guessable value": {[]string{doc("pin-1234"), doc("pin-1234")}, []expectation{
			{arguments: doc("pin-1234"), n: "1", caveat: true}, {arguments: doc("other"), n: "2", caveat: true},
		}},
		"a key that has changed, beside the id": {
			[]string{`{"api_key":"` + apiKey + `","doc":"` + budget + `"}`, `{"doc":"` + roadmap + `","api_key":"` + apiKey + `"}`},
			[]expectation{
				{arguments: `{"api_key":"` + apiKey + `","doc":"` + roadmap + `"}`, n: "2"},
				{arguments: `{"api_key":"dummy","doc":"` + roadmap + `"}`, n: "2", caveat: true},
				{arguments: `{"api_key":"` + apiKey + `","doc":"` + minutes + `"}`, miss: ambiguous},
			},
		},
		"inside text and embedded JSON": {
			[]string{
				`{"run":"get ?doc=` + budget + `&page=1"}`, `{"run":"get ?doc=` + roadmap + `&page=1"}`,
				`{"body":"{\"doc\":\"` + budget + `\"}"}`, `{"body":"{\"doc\":\"` + roadmap + `\"}"}`,
			},
			[]expectation{
				{arguments: `{"run":"get ?doc=` + roadmap + `&page=1"}`, n: "2"},
				{arguments: `{"run":"get ?doc=` + roadmap + `&page=2"}`, miss: "not in the recording"},
				{arguments: `{"body":"{ \"doc\": \"` + roadmap + `\" }"}`, n: "4"},
			},
		},
		"another tool's bare markers": {[]string{doc("[redacted]"), doc("[redacted]")}, []expectation{
			{arguments: doc(budget), miss: ambiguous},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var messages []string
			for i, arguments := range c.recorded {
				messages = append(messages, call(i, arguments), count(i, i+1))
			}
			player := playerOf(t, Options{}, messages...)
			for _, expected := range c.asked {
				expected.check(t, player)
			}
		})
	}
}

func TestAMaskThatLeavesOnlyOneAnswerGivesItWithACaveat(t *testing.T) {
	player := playerOf(t, Options{}, call(1, `{"doc":"pin-1234"}`), count(1, 7), call(2, `{"doc":"pin-5678"}`), count(2, 7))
	expectation{arguments: `{"doc":"pin-0000"}`, n: "7", caveat: true}.check(t, player)
}

func TestMarkersOfDifferentFilesAreNotConfused(t *testing.T) {
	first := logOf(t, call(1, `{"doc":"`+budget+`"}`), count(1, 1))
	second := logOf(t, call(1, `{"doc":"`+roadmap+`"}`), count(1, 2), call(2, `{"doc":"`+budget+`"}`), count(2, 3))
	player := indexOfLogs(t, Options{}, first, second).NewPlayer(PlayerOptions{})
	for _, expected := range []expectation{
		{arguments: `{"doc":"` + roadmap + `"}`, n: "2"},
		{arguments: `{"doc":"` + budget + `"}`, n: "1"},
		{arguments: `{"doc":"` + budget + `"}`, n: "3"},
		{arguments: `{"doc":"[redacted:custom:1]"}`, miss: "through a mask"},
	} {
		expected.check(t, player)
	}
}

func TestARequestIsComparedWithFewOfManyMaskedOnes(t *testing.T) {
	for _, format := range []string{`{"x":%d,"y":%d,"doc":"pin-1234"}`, `{"run":"get item%d.%[1]dx%d ?doc=` + budget + `"}`} {
		var messages []string
		for i := range 400 {
			messages = append(messages, call(i, fmt.Sprintf(format, i/20, i%20)), count(i, i))
		}
		player := playerOf(t, Options{}, messages...)
		params := wire.JSON(`{"name":"stock","arguments":` + fmt.Sprintf(format, 17, 3) + "}")
		got := answer(t, player, "tools/call", params)
		if got.Get("result", "n") != "343" {
			t.Errorf("%s: got %s", params, got)
		}
		templates := &player.index.families[familyKey{"tools/call", "stock"}].matcher.masked
		tried := len(templates.candidates(params.Tree()))
		if tried == 0 || tried > 10 {
			t.Errorf("%s is compared with %d templates", params, tried)
		}
	}
}

func TestIgnoredArguments(t *testing.T) {
	messages := []string{
		call(1, `{"city":"Oslo","id":"a","rows":[{"at":1,"v":1}]}`), count(1, 1),
		call(2, `{"city":"Lima","id":"b"}`), count(2, 2),
		call(3, `{"city":"Lima","id":"c"}`), count(3, 3),
		call(4, `{"body":"{\"at\":1,\"v\":2}","doc":"pin-1234"}`), count(4, 4),
	}
	player := playerOf(t, Options{Ignore: []string{"arguments.id", "**.at", "$.doc"}}, messages...)
	for _, expected := range []expectation{
		{arguments: `{"city":"Lima","id":"z"}`, n: "2"},
		{arguments: `{"city":"Lima"}`, n: "3"},
		{arguments: `{"city":"Oslo","rows":[{"v":1,"at":9}]}`, n: "1"},
		{arguments: `{"city":"Oslo","rows":[{"v":2,"at":1}]}`, miss: "not in the recording"},
		{arguments: `{"city":"Rome","id":"b"}`, miss: "not in the recording"},
		{arguments: `{"body":"{\"v\": 2, \"at\": 5}"}`, n: "4"},
	} {
		expected.check(t, player)
	}
	err := (Options{Ignore: []string{"a."}}).Validate()
	if err == nil {
		t.Error("a path with an empty step is accepted")
	}
}
