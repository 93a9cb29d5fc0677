package recording

import (
	"context"
	"errors"
	"os"

	"mcpg/redact"
)

// Redaction names what to mask beyond what always is.
type Redaction struct {
	Keys, Patterns []string
	// Secrets are values that are known beforehand to be credentials.
	Secrets []string
}

// NewRedactor returns a redactor for one file. It knows the credentials in
// this process's environment, which a server inherits.
func (r Redaction) NewRedactor() (*redact.Redactor, error) {
	redactor, err := redact.New(r.Keys, r.Patterns)
	if err != nil {
		return nil, err
	}
	for _, secret := range r.Secrets {
		redactor.Learn("env", secret)
	}
	redactor.LearnEnviron(os.Environ())
	return redactor, nil
}

// OpenRecording opens a recording for reading; see Open.
func (r Redaction) OpenRecording(path string) (*Log, error) {
	redactor, err := r.NewRedactor()
	if err != nil {
		return nil, err
	}
	return Open(path, redactor)
}

// AsksForMore reports whether anything is to be masked beyond what always is.
func (r Redaction) AsksForMore() bool { return len(r.Keys)+len(r.Patterns) > 0 }

// OpenMasked is OpenRecording for those who pass on what they read: the keys and
// patterns are masked in a file that this program wrote, too.
func (r Redaction) OpenMasked(ctx context.Context, path string) (*Log, error) {
	stricter, err := r.NewRedactor()
	if err != nil {
		return nil, err
	}
	log, err := Redaction{}.OpenRecording(path)
	if err != nil || !r.AsksForMore() {
		return log, err
	}
	if err := log.MaskMore(ctx, stricter); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}
