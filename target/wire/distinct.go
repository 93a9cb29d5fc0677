package wire

import (
	"fmt"
	"slices"
)

// ParseDistinct is ParseJSON that also refuses an object with a repeated key,
// as parsers differ on which one counts. It reads the text once, however deep.
func ParseDistinct(text string) (JSON, error) {
	d := distinctScanner{scanner: scanner{text: text}, keys: make([]string, 0, 16)}
	d.peek()
	start := d.pos
	if err := d.walk(); err != nil {
		return "", err
	}
	value := JSON(text[start:d.pos])
	return value, d.end()
}

type distinctScanner struct {
	scanner
	keys []string // of every open object
}

func (d *distinctScanner) walk() error {
	first := d.peek()
	if first != '{' && first != '[' {
		_, err := d.value()
		return err
	}
	outer := len(d.keys)
	if err := d.container(func(key JSON) error {
		if key != "" {
			d.keys = append(d.keys, key.Str())
		}
		return d.walk()
	}); err != nil {
		return err
	}
	own := d.keys[outer:]
	slices.Sort(own)
	for i := 1; i < len(own); i++ {
		if own[i] == own[i-1] {
			return fmt.Errorf("the key %q is given twice", Clip(own[i], 60))
		}
	}
	d.keys = d.keys[:outer]
	return nil
}
