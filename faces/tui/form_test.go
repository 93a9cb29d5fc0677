package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"mcpg/target/wire"
)

// formScreen shows a form by itself.
type formScreen struct{ form *form }

func (s formScreen) title() string          { return "Form" }
func (s formScreen) refresh()               {}
func (s formScreen) actions() []action      { return s.form.actions() }
func (s formScreen) typing() func(tea.Msg)  { return s.form.typing() }
func (s formScreen) panes(area rect) []pane { return []pane{s.form.pane(area, "", nil, true)} }

func showForm(t *testing.T, inputSchema string) (d *driver, f *form, sent *wire.JSON) {
	d, sent = driveLocal(t, newHub(t), nil), new(wire.JSON)
	f = newForm(d.app, wire.JSON(inputSchema), "send", func(arguments wire.JSON) { *sent = arguments.Compact() })
	d.app.current.screens = []screen{formScreen{f}}
	return d, f, sent
}

func field(schema string) string { return `{"type":"object","properties":{"a":` + schema + `}}` }

func TestFormsSendWhatWasEntered(t *testing.T) {
	const variants = `{"oneOf":[
		{"type":"object","properties":{"by":{"const":"id"},"id":{"type":"integer"}},"required":["by"]},
		{"type":"object","properties":{"by":{"const":"name"},"name":{"type":"string"}},"required":["by"]}]}`
	text := field(`{"type":"string"}`)
	nullable := field(`{"type":["string","null"]}`)
	list := field(`{"type":"array","items":{"type":"integer"}}`)
	object := field(`{"type":"object","properties":{"b":{"type":"string"}}}`)
	for _, c := range []struct{ name, schema, keys, want string }{
		{"untouched", field(`{"type":"integer","default":0}`), "", `{}`},
		{"commands are text", text, "qw?1 space j", `{"a":"qw?1 j"}`},
		{"editing", text, "a東c left backspace é ^a x ^e ^j y up z", `{"a":"xzaéc\ny"}`},
		{"cleared", text, "x backspace", `{}`},
		{"null", nullable, "^n", `{"a":null}`},
		{"empty", nullable, "^n ^n", `{"a":""}`},
		{"unset again", nullable, "^n ^n ^n", `{}`},
		{"digits", field(`{"type":"number"}`), "1.10", `{"a":1.10}`},
		{"false", field(`{"type":"boolean"}`), "left", `{"a":false}`},
		{"choice", field(`{"enum":["x",2]}`), "space space", `{"a":2}`},
		{"ticks", field(`{"type":"array","uniqueItems":true,"items":{"enum":["x","y"]}}`), "down space down space up space", `{"a":["y"]}`},
		{"list", list, "down enter 1 down enter 2 down enter 3 up ^x", `{"a":[1,3]}`},
		{"empty list", list, "^n", `{"a":[]}`},
		{"nested", object, "down x", `{"a":{"b":"x"}}`},
		{"nested and cleared", object, "down x backspace", `{}`},
		{"blank item", field(`{"type":"array","items":{"type":"string"}}`), "down enter down enter x", `{"a":["","x"]}`},
		{"first kind of an item", field(`{"type":"array","items":` + variants + `}`), "down enter", `{"a":[{"by":"id"}]}`},
		{"only other members", `{"type":"object","additionalProperties":true}`, `{"b":1}`, `{"b":1}`},
		{"root variant", variants, "space down Bo", `{"by":"name","name":"Bo"}`},
		{"plain variant", field(`{"anyOf":[{"type":"string"},{"type":"array","items":{"type":"string"}}]}`), "space down 5", `{"a":"5"}`},
		{"raw JSON, with a key that must be insisted on", text, `x ^r "b":1, ^s`, `{"b":1,"a":"x"}`},
		{"raw JSON and back", text, `x ^r "b":1, ^r y ^s`, `{"a":"xy","b":1}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, _, sent := showForm(t, c.schema)
			d.press(c.keys + " ^s")
			if string(*sent) != c.want {
				t.Errorf("sent %s, want %s\n%s", *sent, c.want, d.screen())
			}
		})
	}
}

func TestBrokenJSONIsKeptAndNotSent(t *testing.T) {
	d, _, sent := showForm(t, field(`{"type":"string"}`))
	d.press("^r oops enter enter ^r")
	screen := d.screen()
	if *sent != "" || !strings.Contains(screen, "{oops}") || !strings.Contains(screen, "column 2") {
		t.Errorf("sent %q:\n%s", *sent, screen)
	}
}

func TestPastedTextIsShownSafelyAndSentUnchanged(t *testing.T) {
	d, _, sent := showForm(t, field(`{"type":"string"}`))
	d.feed(tea.PasteMsg{Content: "a\tb\r\n\x1b[2J"})
	d.see(`\x1b[2J`)
	d.press("enter")
	if sent.Get("a").Str() != "a\tb\n\x1b[2J" {
		t.Errorf("sent %s", *sent)
	}
}

func TestSecretsAreHiddenAsTheyAreTyped(t *testing.T) {
	d, _, _ := showForm(t, field(`{"type":"string","format":"password"}`))
	for _, keys := range []string{"hunter2", "down"} {
		d.press(keys)
		if strings.Contains(d.screen(), "hunter") || !strings.Contains(d.screen(), "•••") {
			t.Errorf("after %s:\n%s", keys, d.screen())
		}
	}
}

func TestCompletionsAreSteppedThrough(t *testing.T) {
	d, f, sent := showForm(t, field(`{"type":"string"}`))
	f.complete = func(name, typed string, found func([]string)) {
		found([]string{name + typed + "1", name + typed + "2"})
	}
	d.press("x ^t ^t enter")
	if *sent != `{"a":"ax2"}` {
		t.Errorf("sent %s", *sent)
	}
}
