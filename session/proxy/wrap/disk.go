package wrap

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"mcpg/target/base/fault"
	"mcpg/target/config"
)

// storedFile is a config file as it was read.
type storedFile struct {
	path string
	data []byte
	// text is data without its byte-order mark, which encoding puts back.
	text     string
	encoding encoding.Encoding
}

func readFile(path string) (*storedFile, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a config file", path)
	}
	if err := config.CheckSize(path); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, fault.Cause(err))
	}
	file := &storedFile{path: path, data: data, encoding: encodingOf(data)}
	file.text, err = file.encoding.NewDecoder().String(string(data))
	if err != nil || !bytes.Equal(file.encode(file.text), data) {
		return nil, fmt.Errorf("%s has bytes that are not valid in its encoding, and that saving it would lose", path)
	}
	return file, nil
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

func (f *storedFile) encode(text string) []byte {
	data, _ := f.encoding.NewEncoder().Bytes([]byte(text)) // these encodings have every character
	return data
}

var errChanged = errors.New("it changed after it was read; close its client, and try again")

// write replaces the file's text, unless the file has changed since it was read.
func (f *storedFile) write(text string) error {
	if err := f.replaceWith(f.encode(text)); err != nil {
		return fmt.Errorf("cannot write %s: %w", f.path, fault.Cause(err))
	}
	return nil
}

func (f *storedFile) replaceWith(data []byte) error {
	// A symbolic link stays one: the file that it leads to is replaced.
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	info, hardLinked, err := statForWriting(path)
	if err != nil {
		return err
	}
	draft, err := writeDraft(filepath.Dir(path), data, info)
	if err != nil {
		return err
	}
	// The comparison comes last, to leave the client the least time to write unseen.
	current, err := os.ReadFile(path)
	switch {
	case err != nil:
	case !bytes.Equal(current, f.data):
		err = errChanged
	case hardLinked:
		// A rename would part the file from its other names.
		if err := os.WriteFile(path, data, info.Mode()); err != nil {
			return fmt.Errorf("%s; the whole new text is in %s", fault.Cause(err).Error(), draft)
		}
	default:
		err = os.Rename(draft, path)
	}
	_ = os.Remove(draft) // it is gone if it was renamed
	return err
}

// statForWriting fails for a read-only file, which a rename alone would replace.
func statForWriting(path string) (info fs.FileInfo, hardLinked bool, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, false, err
	}
	info, err = file.Stat()
	hardLinked = err == nil && linkCount(file, info) > 1
	return info, hardLinked, errors.Join(err, file.Close())
}

// writeDraft writes data to a new file in folder, with the owner and mode of the original.
func writeDraft(folder string, data []byte, original fs.FileInfo) (path string, err error) {
	draft, err := os.CreateTemp(folder, ".mcpg-*.tmp")
	if err != nil {
		return "", err
	}
	_, writeErr := draft.Write(data)
	err = errors.Join(writeErr, copyOwner(draft, original), draft.Chmod(original.Mode()), draft.Sync(), draft.Close())
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to tell
	}
	return draft.Name(), err
}
