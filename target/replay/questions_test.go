package replay

import (
	"strings"
	"testing"

	"mcpg/target/wire"
)

func TestTheCallersAnswerChoosesAmongRecordedCalls(t *testing.T) {
	const (
		accept, decline = `{"action":"accept","content":{"sure":true}}`, `{"action":"decline"}`
		question        = `"method":"elicitation/create","params":{"message":"Sure?"}`
		params          = `"name":"stock",` + statelessMeta
	)
	// Each gives a call that is answered with n once the question has the given answer.
	forms := map[string]func(answer string, n int) []string{
		"a request of the server's": func(answer string, n int) []string {
			return []string{call(1, "{}"), `<"id":9,` + question, `>"id":9,"result":` + answer, count(1, n)}
		},
		"input_required": func(answer string, n int) []string {
			return []string{
				`>"id":1,"method":"tools/call","params":{` + params + "}",
				`<"id":1,"result":{"resultType":"input_required","inputRequests":{"q":{` + question + "}}}",
				`>"id":2,"method":"tools/call","params":{` + params + `,"inputResponses":{"q":` + answer + "}}", count(2, n),
			}
		},
		"a task's question": func(answer string, n int) []string {
			task := `"taskId":"t` + string(wire.Marshal(n)) + `"`
			return []string{
				`>"id":1,"method":"tools/call","params":{` + params + "}", `<"id":1,"result":{"resultType":"task",` + task + "}",
				`>"id":2,"method":"tasks/get","params":{` + task + "}", `<"id":2,"result":{"status":"input_required","inputRequests":{"q":{` + question + "}}}",
				`>"id":3,"method":"tasks/update","params":{` + task + `,"inputResponses":{"q":` + answer + "}}", `<"id":3,"result":{}`,
				`>"id":4,"method":"tasks/get","params":{` + task + "}", `<"id":4,"result":{"status":"completed","result":{"n":` + string(wire.Marshal(n)) + "}}",
			}
		},
	}
	for name, form := range forms {
		t.Run(name, func(t *testing.T) {
			index := indexOfLogs(t, Options{}, logOf(t, append(form(accept, 1), form(decline, 2)...)...))
			skipped := answer(t, index.NewPlayer(PlayerOptions{}), "tools/call", `{"name":"stock"}`)
			if skipped.Get("result", "n") != "1" || !strings.Contains(skipped.Get(string(QuestionsSkipped)).Str(), accept) {
				t.Errorf("without Ask: got %s", skipped)
			}
			player := index.NewPlayer(PlayerOptions{Ask: true})
			asked := request("tools/call", `{"name":"stock"}`)
			for _, c := range []struct{ answer, want wire.JSON }{
				{decline, "2"}, {accept, "1"}, {`{"action":"accept","content":{"sure":false}}`, ""}, {Refusal, ""}, {`{"action":"decline","content":{}}`, "2"},
			} {
				got, err := player.Respond(t.Context(), asked, nil)
				if err != nil || len(got.Questions) != 1 || got.Questions[0].Params.Get("message").Str() != "Sure?" {
					t.Fatalf("the question is %+v, %v", got, err)
				}
				got, err = player.Respond(t.Context(), asked, []Answer{{wire.Elicitation, c.answer}})
				if c.want == "" {
					if err == nil || !strings.Contains(err.Error(), "not in the recording with this answer") {
						t.Errorf("%s: got %+v, %v, want a miss", c.answer, got, err)
					}
				} else if err != nil || len(got.Caveats) > 0 || got.Replies[0].Message.Get("result", "n") != c.want {
					t.Errorf("%s: got %+v, %v, want n=%s", c.answer, got, err, c.want)
				}
			}
		})
	}
}
