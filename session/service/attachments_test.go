package service

import (
	"strings"
	"testing"
)

func TestSavingCountsTheFilesThatWereNotSaved(t *testing.T) {
	broken := Attachment{Name: "a.png", data: `"!"`}
	sound := Attachment{Name: "b.png", data: `"AAAA"`}
	paths, err := SaveAttachments(t.TempDir(), []Attachment{broken, sound, broken})
	if len(paths) != 1 || err == nil || !strings.HasPrefix(err.Error(), "2 of 3 files were not saved") {
		t.Errorf("got %v and %v", paths, err)
	}
}
