package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"mcpg/target/base/textfile"
)

const (
	version  = 1
	skeleton = "# Who may use mcpg inspector serve. Change it with mcpg inspector user.\nversion: 1\nusers: []\n"
)

// ErrUnknownToken means that a token is nobody's.
var ErrUnknownToken = errors.New("the token is not known")

// File is the path of an access file. It is read at every use, so a change takes effect at once.
type File string

type account struct {
	Name string `yaml:"name"`
	Role Role   `yaml:"role"`
	// A token is random and long, so a plain hash is enough.
	TokenSHA256 string `yaml:"token_sha256"`
	Audience    `yaml:",inline"`
}

// Audience is who, beside the user and the admins, sees each session that a user pushes, from its first line on.
type Audience struct {
	Public bool     `yaml:"public,omitempty"`
	With   []string `yaml:"shared_with,omitempty,flow"`
}

func (a Audience) validate() error {
	if a.Public && len(a.With) > 0 {
		return errors.New("sessions are either public or shared with some users, not both")
	}
	for _, name := range a.With {
		if err := ValidateName(name); err != nil {
			return err
		}
	}
	return nil
}

func hashOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Identify returns the user whose token this is.
func (f File) Identify(token string) (User, error) {
	contents, err := f.read()
	if err != nil {
		return User{}, err
	}
	hash := []byte(hashOf(token))
	for _, a := range contents.accounts {
		if token != "" && subtle.ConstantTimeCompare(hash, []byte(strings.ToLower(a.TokenSHA256))) == 1 {
			return User{a.Name, a.Role}, nil
		}
	}
	return User{}, ErrUnknownToken
}

// Users lists the users, in the order that they were added.
func (f File) Users() ([]User, error) {
	contents, err := f.read()
	users := make([]User, len(contents.accounts))
	for i, a := range contents.accounts {
		users[i] = User{a.Name, a.Role}
	}
	return users, err
}

// AudienceOf returns who sees the sessions that a user pushes. Someone who is not in the file has none.
func (f File) AudienceOf(name string) (Audience, error) {
	contents, err := f.read()
	at := indexOf(contents.accounts, name)
	if at < 0 {
		return Audience{}, err
	}
	return contents.accounts[at].Audience, nil
}

// Removals returns when each name was last removed. The caller must not change the map.
func (f File) Removals() (map[string]time.Time, error) {
	contents, err := f.read()
	return contents.removed, err
}

// ValidateName reports whether text can name a user.
func ValidateName(name string) error {
	if name == "" || name != strings.TrimSpace(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == ',' }) {
		return fmt.Errorf("%q cannot be a user's name: it must be printable, with no comma and no space at either end", name)
	}
	return nil
}

func indexOf(accounts []account, name string) int {
	return slices.IndexFunc(accounts, func(a account) bool { return a.Name == name })
}

// contents is what an access file says. It is never changed.
type contents struct {
	text     string
	accounts []account
	oidc     *OIDC
	removed  map[string]time.Time
}

// lastRead saves parsing the same text for each of a busy server's requests.
var lastRead atomic.Pointer[contents]

func (f File) read() (contents, error) {
	text, err := textfile.Read(string(f))
	if err != nil {
		return contents{}, f.unreadable(errors.Unwrap(err))
	}
	last := lastRead.Load()
	if last != nil && last.text == text {
		return *last, nil
	}
	parsed, err := parse(text)
	if err != nil {
		return contents{}, f.unreadable(err)
	}
	lastRead.Store(&parsed)
	return parsed, nil
}

func (f File) unreadable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the access file %s: %w", f, err)
}

func parse(text string) (contents, error) {
	var head struct{ Version int }
	if strings.TrimSpace(text) == "" {
		return contents{}, nil
	}
	if err := yaml.Unmarshal([]byte(text), &head); err != nil {
		return contents{}, err
	}
	if head.Version > version {
		return contents{}, fmt.Errorf("its format is version %d, and this mcpg reads up to version %d; upgrade mcpg", head.Version, version)
	}
	if head.Version != version {
		return contents{}, errors.New(`it does not say "version: 1"`)
	}
	var file struct {
		Version int
		Users   []*account
		OIDC    *OIDC
		Removed map[string]time.Time
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return contents{}, err
	}
	var accounts []account
	for i, a := range file.Users {
		if err := a.validate(accounts); err != nil {
			return contents{}, fmt.Errorf("user %d: %w", i+1, err)
		}
		accounts = append(accounts, *a)
	}
	if file.OIDC != nil {
		if err := file.OIDC.validate(); err != nil {
			return contents{}, fmt.Errorf("oidc: %w", err)
		}
	}
	return contents{text, accounts, file.OIDC, file.Removed}, nil
}

func (a *account) validate(earlier []account) error {
	if a == nil {
		return errors.New("the entry is empty")
	}
	if indexOf(earlier, a.Name) >= 0 {
		return fmt.Errorf("the name %q is taken", a.Name)
	}
	hash, err := hex.DecodeString(a.TokenSHA256)
	if err != nil || len(hash) != sha256.Size {
		return errors.New("token_sha256 must be 64 hexadecimal digits")
	}
	at := slices.IndexFunc(earlier, func(other account) bool { return strings.EqualFold(other.TokenSHA256, a.TokenSHA256) })
	if at >= 0 {
		return fmt.Errorf("%s has the same token", earlier[at].Name)
	}
	return errors.Join(ValidateName(a.Name), a.Role.Validate(), a.Audience.validate())
}
