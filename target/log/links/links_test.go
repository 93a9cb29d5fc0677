package links

import (
	"slices"
	"strings"
	"testing"

	"mcpg/target/wire"
)

func TestOnlyDistinctiveValuesLink(t *testing.T) {
	for want, values := range map[bool][]string{
		true:  {"bo@x.io", "acme-corp", "Ada Byron", "qzxwvkjhgfdsa", "quarterly marmalade", "4711-08-15x", "10.4.17.201", "README.md"},
		false: {"not found", "Thank you", "in_progress", "configuration", "Notifications", "2026-01-05", "base64", "127.0.0.1", "COMPLETED"},
	} {
		for _, value := range values {
			if Distinctive(value) != want {
				t.Errorf("Distinctive(%q) is not %v", value, want)
			}
		}
	}
}

func TestLeavesSkipMetadataAndBinaryContent(t *testing.T) {
	var got []string
	Leaves(`{"_meta":{"a":1},"c":[{"data":"AAAA","mimeType":"image/png"},{"data":"kept"}]}`, func(path Path, leaf wire.JSON) {
		got = append(got, path.String()+"="+leaf.Text())
	})
	if !slices.Equal(got, []string{"c.0.mimeType=image/png", "c.1.data=kept"}) {
		t.Errorf("got %q", got)
	}
	deep := Path(strings.Split(strings.Repeat("level.", 900)+"id", ".")).String()
	if len(deep) >= 2*longestPath || !strings.HasSuffix(deep, "level.….id") {
		t.Errorf("got %q", deep)
	}
}

func TestCandidatesInsideAText(t *testing.T) {
	for text, want := range map[string]string{
		"Please pay inv_8f3a91c2 today":                                 "inv_8f3a91c2",
		"See (inv_8f3a91c2).":                                           "inv_8f3a91c2",
		"请支付inv_8f3a91c2今天":                                             "inv_8f3a91c2",
		"at https://x.io/f/inv_81.pdf?v=2":                              "https://x.io/f/inv_81.pdf?v=2 inv_81.pdf inv_81",
		"to mailto:jo.smith@x.io":                                       "mailto:jo.smith@x.io jo.smith@x.io",
		"on 2026-12-26T11:00:07Z":                                       "2026-12-26T11:00:07Z",
		"key=[redacted:token:1] sent":                                   "[redacted:token:1]",
		"a follow-up on /etc/shadow":                                    "weak:follow-up /etc/shadow",
		"Good morning to you all":                                       "",
		"for Zoë O'Brien's order":                                       "weak:Zoë O'Brien",
		"Dear Priya Raman, Good day":                                    "weak:Dear Priya weak:Dear Priya Raman weak:Priya Raman",
		"call +1 415 555 0132 now":                                      "1 415 555 0132",
		"to DE89 3704 0044 0532.":                                       "DE89 3704 0044 0532",
		"rooms 12 14 16 and 2026":                                       "",
		"Hi,\nwe will close the office at the end of May\nBest regards": "we will close the office at the end of May",
	} {
		var got []string
		Candidates(text, func(value string, weak bool) {
			if weak {
				value = "weak:" + value
			}
			if value != text {
				got = append(got, value)
			}
		})
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAValueStandsAloneAfterALabelOrInACell(t *testing.T) {
	const name = "Ada Byron"
	for want, texts := range map[bool][]string{
		true:  {"%", `{"n":"%"}`, "Name: %\r\nCity: x", "- **Name:** %", "From: % <a@x.io>", "| 7 | % |", "7,%,x", "id\n%,7", "7\t%"},
		false: {"ask % today", "Thanks,\n%\n", "%, hello", "%,\nhello", "Well, %, hello", "Note: % left", "# %\n", "%: 7"},
	} {
		for _, text := range texts {
			start := strings.Index(text, "%")
			if StandsAlone(strings.Replace(text, "%", name, 1), start, start+len(name)) != want {
				t.Errorf("%q: it is not %v", text, want)
			}
		}
	}
}
