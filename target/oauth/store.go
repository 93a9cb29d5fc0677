package oauth

import (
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

// login is what is saved for one server. Its tokens go only to URL, and its
// refresh token and client only to the endpoints that Issuer had at the time.
type login struct {
	URL                string    `json:"url"`
	Resource           string    `json:"resource"`
	Issuer             string    `json:"issuer"`
	TokenEndpoint      string    `json:"tokenEndpoint"`
	RevocationEndpoint string    `json:"revocationEndpoint,omitempty"`
	Grant              string    `json:"grant"`
	Client             identity  `json:"client"`
	Scopes             []string  `json:"scopes,omitempty"`
	AccessToken        string    `json:"accessToken,omitempty"`
	RefreshToken       string    `json:"refreshToken,omitempty"`
	IssuedAt           time.Time `json:"issuedAt,omitzero"`
	ExpiresAt          time.Time `json:"expiresAt,omitzero"`
	// Ended is why the issuer would not renew the tokens. The client is kept for the next login.
	Ended string `json:"ended,omitempty"`
}

func (l *login) renewable() bool {
	return l.RefreshToken != "" || l.Grant == grantCredentials
}

// due reports whether the access token has expired, or could on its way.
func (l *login) due() bool {
	margin := min(30*time.Second, l.ExpiresAt.Sub(l.IssuedAt)/10)
	return !l.ExpiresAt.IsZero() && time.Until(l.ExpiresAt) <= margin
}

type loginFile struct {
	Kind    string  `json:"kind"`
	Version int     `json:"version"`
	Logins  []login `json:"logins"`
}

// find returns the login for a server's canonical URL, or nil.
func (f *loginFile) find(server string) *login {
	if at := slices.IndexFunc(f.Logins, func(l login) bool { return l.URL == server }); at >= 0 {
		return &f.Logins[at]
	}
	return nil
}

func (f *loginFile) remove(server string) {
	f.Logins = slices.DeleteFunc(f.Logins, func(l login) bool { return l.URL == server })
}

// File returns the path of the file of saved logins.
func File() (string, error) {
	if path := os.Getenv(FileVariable); path != "" {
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
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		return &loginFile{Kind: fileKind, Version: fileVersion}, nil
	} else if err != nil {
		return nil, err
	}
	var file loginFile
	switch err := json.Unmarshal([]byte(text), &file); {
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
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, fault.Cause(err))
	}
	defer func() { _ = lock.Unlock() }() // at the latest, the lock ends with the process
	file, err := readFile(path)
	if err != nil || !edit(file) {
		return err
	}
	return textfile.Write(path, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(file)
	})
}
