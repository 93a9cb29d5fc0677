package display

import (
	"sync"

	"github.com/pkg/browser"
)

var silenceBrowser = sync.OnceFunc(func() { browser.Stdout, browser.Stderr = nil, nil })

// OpenURL shows an address in the user's browser, which may not write to the terminal.
func OpenURL(address string) error {
	silenceBrowser()
	return browser.OpenURL(address)
}
