package oauth

import (
	"context"
	"net/url"
	"slices"
)

// CentreTokenVariable holds the user's token at a team's library. No server inherits it.
const CentreTokenVariable = "MCPG_INSPECTOR_TOKEN"

// Centre says how to reach a team's library, and as whom. It is saved beside the
// logins, so that a client's config need not hold the token. The token goes only to URL.
type Centre struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// CACert is the path of further certificates to trust.
	CACert string `json:"caCert,omitempty"`
	// AllowHTTP lets the token go unencrypted to another machine.
	AllowHTTP bool `json:"allowHttp,omitempty"`
}

// Canonical is the form of a URL under which things are saved.
func Canonical(address *url.URL) string { return canonical(address) }

// IsSecure reports whether a URL may be sent a secret: it has TLS, or is on loopback.
func IsSecure(address *url.URL) bool { return isSecure(address) }

// SavedCentre returns what is saved for a canonical URL, or the zero value.
func SavedCentre(address string) (Centre, error) {
	path, err := File()
	if err != nil {
		return Centre{}, nil // without a place for the file, nothing has been saved
	}
	file, err := readFile(path)
	if err != nil {
		return Centre{}, err
	}
	for _, centre := range file.Centres {
		if centre.URL == address {
			return centre, nil
		}
	}
	return Centre{}, nil
}

// SaveCentre replaces what is saved for a centre's URL.
func SaveCentre(ctx context.Context, centre Centre) error {
	return editFile(ctx, func(file *loginFile) bool {
		file.removeCentre(centre.URL)
		file.Centres = append(file.Centres, centre)
		return true
	})
}

// forgetCentre reports whether anything was saved for a canonical URL.
func forgetCentre(ctx context.Context, address string) (bool, error) {
	saved, err := SavedCentre(address)
	if err != nil || saved.URL == "" {
		return false, err
	}
	err = editFile(ctx, func(file *loginFile) bool {
		file.removeCentre(address)
		return true
	})
	return err == nil, err
}

func (f *loginFile) removeCentre(address string) {
	f.Centres = slices.DeleteFunc(f.Centres, func(c Centre) bool { return c.URL == address })
}
