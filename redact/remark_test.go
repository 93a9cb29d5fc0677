package redact

import "testing"

func TestARemarkMasksEvenAWeakPassword(t *testing.T) {
	r, err := New(nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	r.Frame(`{"password":"kitten"}`)
	got := r.Remark(`"kitten" is weak, as is [redacted:kitten:7]; kittens are not`)
	if want := `"[redacted:password:1]" is weak, as is [redacted:kitten:7]; kittens are not`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
