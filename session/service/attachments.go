package service

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// mostSavedFiles is how many files one result may be saved as.
const mostSavedFiles = 10_000

// Attachment is an image, audio or blob in a result.
type Attachment struct {
	// Name is a file name that is safe in any folder, whatever the server called it.
	Name string
	data wire.JSON
}

// Attachments returns those of a tool's, prompt's or resource's result, in order.
// One without a URI is named after subject, or after its type if that is empty.
func Attachments(result wire.JSON, subject string) []Attachment {
	var found []Attachment
	addResource := func(contents wire.JSON) {
		blob := contents.Get("blob")
		if blob.Present() {
			name := resourceFileName(contents.Get("uri").Str(), contents.Get("mimeType").Str(), blob)
			found = append(found, Attachment{Name: name, data: blob})
		}
	}
	addBlock := func(block wire.JSON) {
		kind := block.Get("type").Str()
		switch kind {
		case "image", "audio":
			data := block.Get("data")
			name := safeStem(cmp.Or(subject, kind)) + extensionFor(block.Get("mimeType").Str(), "", data)
			found = append(found, Attachment{Name: name, data: data})
		case "resource":
			addResource(block.Get("resource"))
		}
	}
	for block := range result.Get("content").Elements() {
		addBlock(block)
	}
	for message := range result.Get("messages").Elements() {
		addBlock(message.Get("content"))
	}
	for contents := range result.Get("contents").Elements() {
		addResource(contents)
	}
	return found
}

// Bytes decodes the attachment.
func (a Attachment) Bytes() ([]byte, error) {
	if !a.data.IsString() {
		return nil, fault.New(fault.Protocol, "cannot save %s: the server sent no Base64 text for it", a.Name)
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(a.data.Str(), "=\r\n"))
	if err != nil {
		return nil, fault.New(fault.Protocol, "cannot save %s: its data, which starts %q, is not Base64: %w", a.Name, wire.Clip(a.data.Str(), 24), err)
	}
	return data, nil
}

// MakeSaveFolder creates the folder for SaveAttachments. Doing so before a call finds a bad path while nothing is lost yet.
func MakeSaveFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot save in %s: %w", dir, fault.Cause(err))
	}
	return nil
}

// SaveAttachments writes each attachment as a new file in dir, and returns their paths. A name that is taken
// gets a number. An attachment that cannot be saved does not stop the others; the error is that of the first.
func SaveAttachments(dir string, attachments []Attachment) ([]string, error) {
	paths := []string{}
	if len(attachments) > mostSavedFiles {
		return paths, fault.New(fault.TooLarge, "the result has %d files to save, and the limit is %d", len(attachments), mostSavedFiles)
	}
	if err := MakeSaveFolder(dir); err != nil {
		return paths, err
	}
	folder := saveFolder{dir: dir, tried: map[string]int{}}
	var firstErr error
	for _, attachment := range attachments {
		path, err := folder.save(attachment)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		paths = append(paths, path)
	}
	unsaved := len(attachments) - len(paths)
	if unsaved > 1 {
		return paths, fmt.Errorf("%d of %d files were not saved; the first: %w", unsaved, len(attachments), firstErr)
	}
	return paths, firstErr
}

type saveFolder struct {
	dir   string
	tried map[string]int // the highest number tried for each name
}

func (f saveFolder) save(attachment Attachment) (string, error) {
	data, err := attachment.Bytes()
	if err != nil {
		return "", err
	}
	file, err := f.create(attachment.Name)
	if err != nil {
		return "", fmt.Errorf("cannot save %s in %s: %w", attachment.Name, f.dir, fault.Cause(err))
	}
	_, err = file.Write(data)
	err = cmp.Or(err, file.Close())
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to tell
		return "", fmt.Errorf("cannot write %s: %w", file.Name(), fault.Cause(err))
	}
	return file.Name(), nil
}

// create opens the first of name.ext, name-2.ext and so on that does not exist, not even as a link.
func (f saveFolder) create(name string) (*os.File, error) {
	extension := filepath.Ext(name)
	for {
		f.tried[name]++
		numbered := name
		n := f.tried[name]
		if n > 1 {
			numbered = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension)
		}
		file, err := os.OpenFile(filepath.Join(f.dir, numbered), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}
