package tui

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

const clientSchema = `{"type":"object","additionalProperties":false,"properties":{
	"client_id":{"type":"string","description":"A client that was registered beforehand"},
	"client_secret":{"type":"string","format":"password"},
	"client_metadata_url":{"type":"string","description":"A client metadata document, in place of an id"},
	"redirect_uri":{"type":"string","description":"On loopback; by default, a free port"},
	"scope":{"type":"string","description":"Separated by spaces; by default, what the server asks for"},
	"assume_pkce":{"type":"boolean","description":"Use S256 though the issuer lists no PKCE method"},
	"resource":{"type":"string","description":"The URI to ask for tokens for, in place of the server's own"},
	"no_resource":{"type":"boolean","description":"Name no resource at all"},
	"expect_issuer":{"type":"string","description":"The issuer that the metadata names, if not the one looked up"}}}`

const pasteAdvice = `If the browser is on another machine, it ends at an address on 127.0.0.1 that it cannot load. Paste that address here.`

// signInPanel takes the Diagnose screen's place while a sign-in is under way.
type signInPanel struct {
	*workspace
	starting bool
	client   *form
	// choosing says that the form is in front. It keeps what was typed, for another try.
	choosing bool
	cameFrom screen
}

func (p *signInPanel) showing() bool {
	return p.starting || p.choosing || p.view.SignIn.URL != "" || p.view.SignIn.Error != nil
}

// open starts a sign-in, or goes back to the one that waits.
func (p *signInPanel) open() {
	if p.screen() != screen(p.diagnose) {
		p.cameFrom = p.screen()
	}
	p.show(p.diagnose)
	if p.view.SignIn.URL == "" && !p.starting {
		p.start(service.SignInRequest{})
	}
}

func (p *signInPanel) askForClient() {
	p.choosing = true
	if p.client != nil {
		return
	}
	p.client = newForm(p.app, clientSchema, "sign in", func(entered wire.JSON) {
		var request service.SignInRequest
		if err := json.Unmarshal([]byte(entered), &request); err != nil {
			p.fail(err)
			return
		}
		p.start(request)
	})
}

func (p *signInPanel) start(request service.SignInRequest) {
	p.starting = true
	p.choosing = false
	p.spawn(func(ctx context.Context) func() {
		_, err := p.target.StartSignIn(ctx, request) // the view has the URL
		return func() {
			p.starting = false
			if p.view.SignIn.Error == nil {
				p.fail(err)
			}
		}
	})
}

// observe returns to what was interrupted, once a sign-in has worked.
func (p *signInPanel) observe(before service.SignInView) {
	if p.view.SignIn.Completed > before.Completed && before.Possible {
		p.diagnose.rows = nil
		p.tell("Signed in to " + p.view.ID + ".")
		p.leave()
	}
}

func (p *signInPanel) leave() {
	if p.cameFrom != nil && p.screen() == screen(p.diagnose) {
		p.show(p.cameFrom)
	}
	p.cameFrom = nil
}

func (p *signInPanel) askForAddress(text string) {
	p.ask(prompt{label: "address", hint: "http://127.0.0.1:…?code=…", done: func(address string) {
		p.attempt(func(ctx context.Context) error { return p.target.PasteSignIn(ctx, address) })
	}}, text)
}

func (p *signInPanel) typing() func(tea.Msg) {
	if p.choosing {
		return p.client.typing()
	}
	return nil
}

func (p *signInPanel) actions() []action {
	if p.choosing {
		return p.client.actions(on("esc", "back", func() { p.choosing = false }))
	}
	address := p.view.SignIn.URL
	return []action{
		on("y", "copy", func() { p.copy(address) }).when(address != ""),
		on("o", "open browser", func() {
			// A browser that this starts may run for long, so quitting must not wait for it.
			go func() {
				if err := display.OpenURL(address); err != nil {
					p.send(due(func() { p.fail(fmt.Errorf("no browser could be started: %w", err)) }))
				}
			}()
		}).when(address != ""),
		on("enter", "paste address", func() { p.askForAddress("") }).when(address != ""),
		on("enter", "try again", p.open).when(address == "" && !p.starting),
		on("esc", "cancel", func() {
			p.attempt(p.target.CancelSignIn)
			p.leave()
		}),
		on("C", "as a client…", p.askForClient),
	}
}

func (p *signInPanel) pane(area rect) pane {
	const title = "Sign in"
	state := p.view.SignIn
	switch {
	case p.choosing:
		return p.client.pane(area, title, nil, true)
	case state.URL != "":
		address := strings.Split(ansi.Hardwrap(display.Line(state.URL), area.width, true), "\n")
		return pane{rect: area, title: title + " · waiting", focused: true, bare: true, lines: slices.Concat(
			[]string{"Open this in a browser:", ""}, address, []string{""}, faint.wrap(pasteAdvice, area.width))}
	case state.Error != nil && !p.starting:
		return message(area, title, state.Error.Message, bad)
	}
	return message(area, title, "Finding out how to sign in…", faint)
}
