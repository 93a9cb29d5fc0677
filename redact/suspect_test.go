package redact

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const (
	strayKey = "q7Zk2Vw9Xb4Lm8Rt1Yc6Hn3Jd5Fs0Gp"
	strayHex = "9f2c4e6a8b0d1f3e5c7a9b2d4f6e8a0c"
)

func suspectsOf(text string) string {
	var suspects Suspects
	suspects.Add(text, Place{})
	var found []string
	for _, suspect := range suspects.List() {
		found = append(found, suspect.Value+" "+suspect.Places[0].Path)
	}
	return strings.TrimSpace(strings.Join(found, "; "))
}

func TestSuspectsAreFoundWithTheirPaths(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":[1,{"b":"x"},{"note":"use ` + strayKey + `."}]}`:                    strayKey + " a.2.note",
		`{"text":"{\"x\":\"one\\n` + strayKey + `\"}"}`:                           strayKey + " text",
		`{"url":"https://host.example/hooks/` + strayKey + `/run"}`:               strayKey + " url",
		`open /cb?x=1&grant%3D` + strayKey + `&y=2`:                               strayKey,
		`{"licenseBlock":"` + strayHex + `"}`:                                     strayHex + " licenseBlock",
		`the signing key is ` + strayHex:                                          strayHex,
		`{"v":"wJ4lrXUtn/K7MD9NG/bPxRf1CYzq8Zk2Vw9Xb4L="}`:                        "wJ4lrXUtn/K7MD9NG/bPxRf1CYzq8Zk2Vw9Xb4L= v",
		`typed Xk9#mP2$vL5@qR8z into the box`:                                     "Xk9#mP2$vL5@qR8z",
		`{"` + strayHex + `":{"a":"` + strayKey + `","pass":"` + strayHex + `"}}`: strayHex + " *.pass; " + strayKey + " *.a",
		strayHex + strayHex + "\n" + strayKey:                                     strayKey,
	} {
		if got := suspectsOf(text); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func randomBase64(seed, bytes int) string {
	var raw []byte
	for len(raw) < bytes {
		sum := sha256.Sum256(fmt.Append(nil, seed, len(raw)))
		raw = append(raw, sum[:]...)
	}
	return base64.StdEncoding.EncodeToString(raw[:bytes])
}

func TestOrdinaryGeneratedValuesAreNotSuspects(t *testing.T) {
	wrapped := regexp.MustCompile(".{64}").ReplaceAllString(randomBase64(1, 600), `$0\n`)
	for _, text := range []string{
		`{"fileId":"` + strayKey + `","nextCursor":"` + strayKey + `","etag":"` + strayKey + `","next_page_token":"` + strayKey + `"}`,
		`{"ids":["` + strayKey + `","` + strayKey + `"],"Mcp-Session-Id":"` + strayKey + `"}`,
		`commit ` + strayHex + `8a0c4e6a and 3f2b8c1e-9d4a-4b7e-a1c5-6e8f0d2b4a69, 01J9ZK7V3W8XQ2M5N6P4R1T0YB`,
		`{"type":"image","data":"` + randomBase64(2, 90) + `","mimeType":"image/png"}`,
		`{"text":"` + randomBase64(3, 2000) + `","more":"` + randomBase64(4, 200_000) + `"}`,
		`{"text":"` + wrapped + `"}`,
		`<img src="data:image/png;base64,` + randomBase64(5, 90) + `">`,
		`"resolved": "sha512-` + randomBase64(6, 64) + `", h1:` + randomBase64(7, 32),
		`cus_` + strayKey + ` toolu_` + strayKey + ` /assets/index-` + strayKey + `.js`,
		`{"token":"[redacted:github-token:12]","name":"AbstractSingletonProxyFactoryBean2"}`,
	} {
		if got := suspectsOf(text); got != "" {
			t.Errorf("%.100s: %s", text, got)
		}
	}
}

func TestAListingIsBoundedAndGivesNoValueAway(t *testing.T) {
	var suspects Suspects
	for n := range 2 * MostCounted {
		suspects.Add(randomBase64(n, 30), Place{Frame: int64(n)})
	}
	for step := range 9 {
		suspects.Add("secret: "+strayKey, Place{Step: step + 1})
	}
	listed := suspects.List()
	first := listed[0]
	if len(listed) != MostListed || suspects.Total() != MostCounted || first.Value != strayKey || first.Count != 9 || len(first.Places) != mostPlaces {
		t.Errorf("%d of %d, the first being %+v", len(listed), suspects.Total(), first)
	}
	shown, _ := json.Marshal(listed)
	if strings.Contains(string(shown), strayKey[:len(strayKey)/2]) || regexp.MustCompile(first.Pattern).FindString("a "+strayKey+".") != strayKey {
		t.Errorf("the listing is %s", shown)
	}
}

func TestARemaskerFindsWhatWasLearntLaterHoweverItIsSpelt(t *testing.T) {
	r, _ := New([]string{"e-mail"}, []string{`acct-\d+`})
	r.Learn("password", `pa"ss/wörd 12`)
	m := r.Remasker(map[string]string{strayKey: "[redacted:token:40]"})
	for text, want := range map[string]string{
		`{"id":1,"params":{"a":"x` + strayKey + `"}}`: `{"id":1,"params":{"a":"x[redacted:token:40]"}}`,
		`{"a":"\u0071` + strayKey[1:] + `"}`:          `{"a":"[redacted:token:40]"}`,
		`{"a":"pa\"ss\/w\u00f6rd 12"}`:                `{"a":"[redacted:password:N]"}`,
		`{"User_EMail":"ada"}`:                        `{"User_EMail":"[redacted:custom:N]"}`,
		`see acct-42`:                                 `see [redacted:custom:N]`,
	} {
		line, _ := json.Marshal(text)
		got := regexp.MustCompile(`:[1-9]\]`).ReplaceAllString(m.Frame(text), ":N]")
		if !m.MayChange(string(line)) || got != want {
			t.Errorf("%s: caught %v, and gave %s", text, m.MayChange(string(line)), got)
		}
	}
	if m.MayChange(`{"body":"The carrier may call at noon, 50% of the time."}`) {
		t.Error("plain prose is not spared")
	}
}
