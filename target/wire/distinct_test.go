package wire

import "testing"

func TestOnlyARepeatWithinOneObjectIsRefused(t *testing.T) {
	for text, refused := range map[string]bool{
		` {"a":{"a":1,"b":[{"a":2},{"a":3}]},"b":"a"} `: false,
		`{"a":1,"A":2,"":3}`:                            false,
		`{"a":1,"b":{"c":2},"a":1}`:                     true,
		`[0,{"x":[{"a":1,"\u0061":2}]}]`:                true,
		`{"":1,"":2}`:                                   true,
		`{"a":1} {}`:                                    true,
		`{"a":`:                                         true,
	} {
		if value, err := ParseDistinct(text); (err != nil) != refused || !refused && !value.IsObject() {
			t.Errorf("%s: got %s, %v", text, value, err)
		}
	}
}
