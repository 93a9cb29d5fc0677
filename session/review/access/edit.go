package access

import (
	"crypto/rand"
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
	"go.yaml.in/yaml/v3"

	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
)

func newToken() string { return "mcpg_" + rand.Text() }

// Add adds a user, making the file if need be, and returns a token that is stored nowhere.
func (f File) Add(user User) (token string, err error) { return f.AddWithAudience(user, Audience{}) }

// AddWithAudience is Add for a user whose pushed sessions others are to see.
func (f File) AddWithAudience(user User, audience Audience) (token string, err error) {
	if err := errors.Join(ValidateName(user.Name), user.Role.Validate(), audience.validate()); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return "", fmt.Errorf("cannot write %s: %w", f, fault.Cause(err))
	}
	token = newToken()
	return token, f.edit(func(accounts []account, root *yaml.Node) error {
		if indexOf(accounts, user.Name) >= 0 {
			return fmt.Errorf("%s already has a user named %q; user renew gives them a new token, and their role can be edited in the file", f, user.Name)
		}
		entry := &yaml.Node{}
		list := usersOf(root)
		list.Content = append(list.Content, entry)
		return entry.Encode(account{user.Name, user.Role, hashOf(token), audience})
	})
}

// Renew replaces a user's token. All else about them stays.
func (f File) Renew(name string) (user User, token string, err error) {
	token = newToken()
	user, err = f.editUser(name, func(_ []account, root *yaml.Node, at int) error {
		valueUnder(usersOf(root).Content[at], "token_sha256").SetString(hashOf(token))
		return nil
	})
	return user, token, err
}

// Remove removes a user, whose token then stops working. It notes when, so that
// what was shared with them until then does not pass to the next user of that name.
func (f File) Remove(name string) (removed User, err error) {
	return f.editUser(name, func(accounts []account, root *yaml.Node, at int) error {
		list := usersOf(root)
		for i, other := range accounts {
			if !slices.Contains(other.With, name) {
				continue
			}
			rest := slices.DeleteFunc(slices.Clone(other.With), func(with string) bool { return with == name })
			if err := valueUnder(list.Content[i], "shared_with").Encode(rest); err != nil {
				return err
			}
		}
		list.Content = slices.Delete(list.Content, at, at+1)
		removals := blockUnder(root, "removed", yaml.MappingNode)
		return valueUnder(removals, name).Encode(time.Now().UTC().Truncate(time.Millisecond))
	})
}

// editUser is edit for a user who must exist, at a place in the list.
func (f File) editUser(name string, change func(accounts []account, root *yaml.Node, at int) error) (user User, err error) {
	if _, err := f.read(); err != nil {
		return User{}, err
	}
	err = f.edit(func(accounts []account, root *yaml.Node) error {
		at := indexOf(accounts, name)
		if at < 0 {
			return fmt.Errorf("%s has no user named %q", f, name)
		}
		user = User{name, accounts[at].Role}
		return change(accounts, root, at)
	})
	return user, err
}

// edit changes the file as YAML, which keeps comments. The lock keeps
// one of two edits at once from undoing the other.
func (f File) edit(change func(accounts []account, root *yaml.Node) error) error {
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
	if err := change(parsed.accounts, document.Content[0]); err != nil {
		return err
	}
	return textfile.Write(string(f), func(out io.Writer) error {
		encoder := yaml.NewEncoder(out)
		encoder.SetIndent(2)
		return errors.Join(encoder.Encode(&document), encoder.Close())
	})
}

// usersOf returns the list under "users".
func usersOf(root *yaml.Node) *yaml.Node { return blockUnder(root, "users", yaml.SequenceNode) }

// blockUnder returns the list or mapping under a key, to be written with an entry a line.
func blockUnder(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	block := valueUnder(mapping, key)
	block.Kind = kind
	block.Tag = ""
	block.Value = ""
	block.Style = 0
	return block
}

// valueUnder returns the value of a key, which it adds if need be.
func valueUnder(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	name := &yaml.Node{}
	name.SetString(key)
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, name, value)
	return value
}
