package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
)

// FileVariable names a file to keep logins in, in place of the usual one.
const FileVariable = "MCPG_INSPECTOR_LOGINS"

const (
	fileKind    = "mcpg-inspector-logins"
	fileVersion = 1
)

// The grants that a login can rest on.
const (
	grantCode        = "authorization_code"
	grantCredentials = "client_credentials"
)

const grantRefresh = "refresh_token"

// login is what is saved for one server. Its tokens go only to URL, and its
// refresh token and client only to the endpoints that Issuer had at the time.
type login struct {
	URL                string    `json:"url"`
	Resource           string    `json:"resource"` // what tokens are asked for; empty to name none
	Issuer             string    `json:"issuer"`
	IssuerURL          string    `json:"issuerUrl,omitempty"` // where Issuer was looked up, if that is not its name
	TokenEndpoint      string    `json:"tokenEndpoint"`
	RevocationEndpoint string    `json:"revocationEndpoint,omitempty"`
	Grant              string    `json:"grant"`
	Client             identity  `json:"client"`
	Scopes             []string  `json:"scopes,omitempty"` // those granted
	AskedScopes        []string  `json:"askedScopes,omitempty"`
	AccessToken        string    `json:"accessToken,omitempty"`
	RefreshToken       string    `json:"refreshToken,omitempty"`
	IssuedAt           time.Time `json:"issuedAt,omitzero"`
	ExpiresAt          time.Time `json:"expiresAt,omitzero"`
	// Ended is why the issuer would not renew the tokens. The client is kept for the next login.
	Ended string `json:"ended,omitempty"`
	// NoOfflineAccess is set if the user named scopes without offline_access, which later logins then do not add.
	NoOfflineAccess bool    `json:"noOfflineAccess,omitempty"`
	Choices         Choices `json:"choices,omitzero"`
}

// issuerURL is what the server called the issuer.
func (l *login) issuerURL() string { return cmp.Or(l.IssuerURL, l.Issuer) }

// scopesWith returns the scopes to ask for, so as to keep what the login has and gain more.
func (l *login) scopesWith(more []string) []string {
	scopes := union(l.Scopes, more)
	// Some issuers act on offline_access without listing it among the scopes granted.
	if slices.Contains(l.AskedScopes, scopeOffline) {
		scopes = union(scopes, []string{scopeOffline})
	}
	return scopes
}

func (l *login) renewable() bool {
	return l.RefreshToken != "" || l.Grant == grantCredentials
}

// expiring reports whether the access token has expired, or could on its way.
func (l *login) expiring() bool {
	margin := min(30*time.Second, l.ExpiresAt.Sub(l.IssuedAt)/10)
	return !l.ExpiresAt.IsZero() && time.Until(l.ExpiresAt) <= margin
}

type loginFile struct {
	Kind    string   `json:"kind"`
	Version int      `json:"version"`
	Logins  []login  `json:"logins"`
	Centres []Centre `json:"centres,omitempty"`
}

// find returns the login for a server's canonical URL, or nil.
func (f *loginFile) find(server string) *login {
	at := slices.IndexFunc(f.Logins, func(l login) bool { return l.URL == server })
	if at < 0 {
		return nil
	}
	return &f.Logins[at]
}

func (f *loginFile) remove(server string) {
	f.Logins = slices.DeleteFunc(f.Logins, func(l login) bool { return l.URL == server })
}

// File returns the path of the file of saved logins.
func File() (string, error) {
	path := os.Getenv(FileVariable)
	if path != "" {
		return path, nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep logins in (%w); name a file in $%s", err, FileVariable)
	}
	return filepath.Join(folder, "mcpg", "logins.json"), nil
}

// readFile needs no lock, since the file is only ever replaced whole.
func readFile(path string) (*loginFile, error) {
	text, err := textfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return &loginFile{Kind: fileKind, Version: fileVersion}, nil
	}
	var file loginFile
	err = json.Unmarshal([]byte(text), &file)
	switch {
	case file.Kind == fileKind && file.Version > fileVersion:
		return nil, fmt.Errorf("%s is version %d, and this mcpg reads up to version %d; upgrade mcpg", path, file.Version, fileVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w); mend or delete it", path, err)
	case file.Kind != fileKind:
		return nil, fmt.Errorf("%s is not a file of saved logins", path)
	}
	return &file, nil
}

// editFile lets edit change the saved logins while no other process can, and
// saves them if it says that it did.
func editFile(ctx context.Context, edit func(*loginFile) (changed bool)) error {
	path, err := File()
	if err != nil {
		return err
	}
	// Every name for the file must lead to the same lock.
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = resolved
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	err = os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, fault.Cause(err))
	}
	defer func() { _ = lock.Unlock() }() // at the latest, the lock ends with the process
	file, err := readFile(path)
	if err != nil {
		return err
	}
	changed := edit(file)
	if !changed {
		return nil
	}
	return textfile.Write(path, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(file)
	})
}
