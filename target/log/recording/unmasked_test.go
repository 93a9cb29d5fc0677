package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnExportMasksAPasswordThatWasLearntLater(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	file, err := Create(path)
	check(err)
	redactor, err := Redaction{}.NewRedactor()
	check(err)
	w := NewWriter(file, NewHeader(Target{}), redactor, Hooks{})
	w.Append(sent(`{"params":{"text":"é \"Maple#4471\", and Maple#4471"}}`))
	w.Flush()
	w.Append(sent(`{"params":{"password":"Maple#4471","old":{"password":"Birch#9902"}}}`))
	// Notes that point nowhere are passed over.
	w.Note(`{"note":"unmasked","marker":"password:9","frame":1,"offset":5,"length":9000}`)
	w.Note(`{"note":"unmasked","marker":"password:9","frame":7,"offset":0,"length":9}`)
	check(w.Close(nil))
	stored, err := os.ReadFile(path)
	check(err)
	if strings.Contains(string(stored), `"marker":"password:2"`) || strings.Contains(string(stored), FingerprintNote) {
		t.Errorf("the file tells of a password that it does not have in the clear:\n%s", stored)
	}

	log, err := Redaction{}.OpenForExport(t.Context(), path)
	check(err)
	var out strings.Builder
	_, err = log.Copy(t.Context(), &out)
	check(err)
	check(log.Close())
	got := out.String()
	if strings.Count(got, "[redacted:password:1]") != 3 || strings.Contains(got, "Maple") || strings.Contains(got, unmaskedKind+`"`) {
		t.Errorf("got\n%s", got)
	}
}
