package redact

import (
	"strings"
	"testing"
)

// The frames are shaped as those of @playwright/mcp.
func TestAPasswordIsFollowedThroughAPage(t *testing.T) {
	r := newRedactor(t)
	result := func(text string) string { return `{"result":{"content":[{"type":"text","text":"` + text + `"}]}}` }
	call := func(arguments string) string {
		return `{"params":{"name":"browser_type","arguments":` + arguments + `}}`
	}
	const separator = "\x00"
	input, want := expand(strings.Join([]string{
		result(`- textbox \"Email\" [ref=e4]\n- textbox \"Password\" [ref=e6]`),
		// Only the snapshot says what e6 is.
		call(`{"text":"«password|swordfish»","target":"e6"}`),
		result(`await page.locator('#f2').fill('«password|swordfish»');`),
		result(`- textbox [active] [ref=e6]: «password|swordfish»\n- heading \"Grilled swordfish\"`),
		call(`{"element":"Email","target":"e4","text":"bob@example.com"}`),
		// On the next page, e6 is another field.
		result(`- textbox \"City\" [ref=e6]`),
		call(`{"target":"e6","text":"Lisbon"}`),
	}, separator))
	wanted := strings.Split(want, separator)
	for i, frame := range strings.Split(input, separator) {
		expect(t, r.Frame(frame), wanted[i])
	}
}

func TestAnEscapedEchoGetsTheSameMarker(t *testing.T) {
	r := newRedactor(t)
	r.Frame(`{"fields":[{"name":"Password","type":"textbox","value":"it's: me"}]}`)
	expect(t, r.Text(`await page.getByLabel('Password').fill('it\'s: me');`), `await page.getByLabel('Password').fill('[redacted:password:1]');`)
	expect(t, r.Text(`- textbox "Password" [ref=e6]: "it's: me"`), `- textbox "Password" [ref=e6]: "[redacted:password:1]"`)
}
