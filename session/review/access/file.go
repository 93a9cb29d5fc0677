package access

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/gofrs/flock"
	"go.yaml.in/yaml/v3"

	"mcpg/target/base/fault"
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

// Add adds a user, making the file if need be, and returns a token that is stored nowhere.
func (f File) Add(user User) (token string, err error) {
	if err := errors.Join(ValidateName(user.Name), user.Role.Validate()); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", f, fault.Cause(err))
	}
	token = "mcpg_" + rand.Text()
	return token, f.edit(func(accounts []account, list *yaml.Node) error {
		if indexOf(accounts, user.Name) >= 0 {
			return fmt.Errorf("%s already has a user named %q; for a new token or role, remove and add them", f, user.Name)
		}
		entry := &yaml.Node{}
		list.Content = append(list.Content, entry)
		return entry.Encode(account{user.Name, user.Role, hashOf(token)})
	})
}

// Remove removes a user, whose token then stops working.
func (f File) Remove(name string) (removed User, err error) {
	if _, err := f.read(); err != nil {
		return User{}, err
	}
	err = f.edit(func(accounts []account, list *yaml.Node) error {
		at := indexOf(accounts, name)
		if at < 0 {
			return fmt.Errorf("%s has no user named %q", f, name)
		}
		removed = User{name, accounts[at].Role}
		list.Content = slices.Delete(list.Content, at, at+1)
		return nil
	})
	return removed, err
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
	return contents{text, accounts, file.OIDC}, nil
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
	return errors.Join(ValidateName(a.Name), a.Role.Validate())
}

// edit changes the list of users as YAML, which keeps comments. The lock keeps
// one of two edits at once from undoing the other.
func (f File) edit(change func(accounts []account, list *yaml.Node) error) error {
	lock := flock.New(filepath.Join(filepath.Dir(string(f)), "."+filepath.Base(string(f))+".lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot write %s: %w", f, fault.Cause(err))
	}
	defer func() { _ = lock.Close() }() // exiting releases it too

	text, err := textfile.Read(string(f))
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		text, err = skeleton, nil
	}
	if err != nil {
		return f.unreadable(errors.Unwrap(err))
	}
	parsed, err := parse(text)
	if err != nil {
		return f.unreadable(err)
	}
	var document yaml.Node
	// With CRLF, the parser would hang comments on the wrong lines.
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\r\n", "\n")), &document); err != nil {
		return f.unreadable(err)
	}
	if err := change(parsed.accounts, usersOf(document.Content[0])); err != nil {
		return err
	}
	return textfile.Write(string(f), func(out io.Writer) error {
		encoder := yaml.NewEncoder(out)
		encoder.SetIndent(2)
		return errors.Join(encoder.Encode(&document), encoder.Close())
	})
}

// usersOf returns the list under "users", which it adds if need be.
func usersOf(root *yaml.Node) *yaml.Node {
	for i := 0; i < len(root.Content); i += 2 {
		if list := root.Content[i+1]; root.Content[i].Value == "users" {
			list.Kind = yaml.SequenceNode
			list.Tag = ""
			list.Value = ""
			list.Style = 0
			return list
		}
	}
	root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "users"}, &yaml.Node{})
	return usersOf(root)
}
