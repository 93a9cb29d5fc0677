package redact

import (
	"math"
	"strings"
	"testing"
)

var frameCases = []string{
	`{ "password" : "«password|x»", "n": 1.50e3, "s": "\u00e9\/" }`,
	`{"X-Api-Key":"«api-key|a»","DB_PASSWORD":"«password|b»","awsSecretAccessKey":"«secret|c»"}`,
	`{"pass\u0077ord":"«password|a\"b»"}`,
	`{"authorization":"Bearer «bearer|x»","set-cookie":["«cookie|a=b»","«cookie|c=d»"]}`,
	`{"token":"«token|` + random + `»","env":{"SHOP_TOKEN":"«token|abcdefgh»"}}`,
	`{"key":"«key|` + random + `»","secret":"«secret|hunter2hunter2»"}`,
	`[{"name":"Authorization","value":"«authorization|a»"},{"value":"«api-key|b»","name":"x-api-key"}]`,
	`{"text":"{\"a\":\"{\\\"password\\\":\\\"«password|x»\\\"}\"}"}`,
	`{"text":"Result:\n{\"password\": \"«password|x»\"} and api_key=«api-key|y»"}`,
	`{"echo":"it was «password|hunter2!x».","password":"«password|hunter2!x»"}`,
	`{"echo":"swordfish","password":"«password|swordfish»"}`,
	`{"private_key":"«private-key|` + keyBegin + `\n` + random + `\n` + keyEnd + `»\n"}`,
	`{"params":{"arguments":{"id":"«github-token|` + githubPAT + `»","name":"«jwt|` + jwt + `»"}}}`,
	`{"a":"[redacted] «jwt|` + jwt + `»"}`,
	`{"password":{"old":"«password|a»","new":"«password|b»"},"credentials":{"user":"admin123","value":"«secret|` + random + `»"}}`,
	`{"args":["--token","«token|abcdefgh»","--password","--port","80"],"headers":[["x-api-key","«api-key|` + random + `»"]]}`,

	`{"password":"«password|x»`,
	`"password":"«password|x»`,
	`\"password\":\"«password|x»\"`,
	`{"a":"unclosed, "password":"«password|x»"}`,
	`{"password":«password|hunter2»}`,
	"{\"a\":\xff\xfe,\"password\":\"«password|\xffx»\"}",
	`data: {"password":"«password|x»"}`,

	`{"password":{"type":"string","description":"The password: keep it safe"},"required":["password"]}`,
	`{"required":["password","username1"],"fields":["api_key","organization_id_2024"],"authorization":{"status":"approved"}}`,
	`{"inputSchema":{"properties":{"password":{"value":"typed by the user"}}}}`,
	`{"password":"","api_key":null,"cookie":true,"authorization":[]}`,
	`{"max_tokens":100,"token":"ETH","secret":"my diary","auth":"oauth2","key":"PROJ-1234"}`,
	`{"page_token":"` + jwt + `","nextCursor":"` + jwt + `","public_key":"` + random + `","idempotency_key":"` + random + `"}`,
	`[{"key":"123e4567-e89b-12d3-a456-426614174000"},{"key":"uploads/2024/` + random + `"},{"key":"Q3Report2024FinalV2b.pdf"}]`,
	`{"credentials":"/home/u2/creds","key":"getUserAccountSettingsById","monkey":"` + random + `"}`,
	`{"` + githubPAT + `":1}`,
	`{"description":"Send {\"api_key\": \"<your-key>\"} first"}`,
	strings.ReplaceAll(`[{"id":"@","method":"@","params":{"name":"@","cursor":"@","requestState":"@","requestId":"@",`+
		`"taskId":"@","_meta":{"progressToken":"@"}}},{"result":{"nextCursor":"@","requestState":"@","taskId":"@",`+
		`"task":{"taskId":"@"},"tools":[{"name":"@"}],"prompts":[{"name":"@"}]}}]`, "@", githubPAT),
}

func TestFrame(t *testing.T) { checkTemplates(t, (*Redactor).Frame, frameCases) }

func TestNumbersBecomeStrings(t *testing.T) {
	expect(t, newRedactor(t).Frame(`{"password":1234,"a":"{\"password\":1234}"}`),
		`{"password":"[redacted:password:1]","a":"{\"password\":\"[redacted:password:1]\"}"}`)
}

func TestCleanFramesAllocateNothing(t *testing.T) {
	r := newRedactor(t)
	r.Learn("bearer", random)
	for _, body := range []string{smallFrame, `{"text":"{\"a\":\"b\\n%20\"} password: the user's"}`} {
		// The race detector empties pools at random, such as those of regexp, so the best run counts.
		fewest := math.Inf(1)
		for range 50 {
			fewest = min(fewest, testing.AllocsPerRun(1, func() { r.Frame(body) }))
		}
		if fewest != 0 {
			t.Errorf("%v allocations for %s", fewest, body)
		}
	}
}

// Quadratic work on any of these would take minutes.
func TestHostileInput(t *testing.T) {
	const size = 1 << 19
	for _, unit := range []string{
		"[", `{"a":`, `{"`, `\`, `"`, "key=", "A_KEY=/", "password=$", "password='", "password: [", "://", "sk-", "-eyJ",
		"Bearer ", keyBegin, "[redacted:", "%25", "cookie: a=", `{"{":":`, "A_KEY=a;", " ", "token:a1", "/sk_live_.", "/whsec_",
		"token=" + random + "(", ".glpat-a", " --token ", "token=a1b2c3d4e5f6a7b8 ", "api_key=:", "cookie: a=\"",
		"token is ", "password is a", "</password>", "<", "curl -u a", "://hooks.slack.com/", "SG.", ".ya29", "\x1b[", "\x1b[1m",
		"password,", "a,password\n", "| password |\n", "password: |\n ", "password:\n", "name: password\n", `<a key="password" `, "(password) values ",
		"(password) values ('", "login ", "curl ", "htpasswd ", "identified ", `textbox "`, ".fill('", "password", "Basic ", "?a=b", `"password",`,
	} {
		input := strings.Repeat(unit, size/len(unit)) + "! password=hunter2"
		if strings.Contains(newRedactor(t).Frame(input+"\npassword=hunter2"), "\npassword=hunter2") {
			t.Errorf("the password survives after many %s", unit)
		}
	}
	deep := strings.Repeat(`{"a":`, 2*maxLevels) + `{"password":"«password|x»"}` + strings.Repeat("}", 2*maxLevels)
	checkTemplates(t, (*Redactor).Frame, []string{deep})
}
