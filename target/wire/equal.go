package wire

import (
	"hash/maphash"
	"strconv"
	"strings"
)

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint hashes the meaning of a value: key order, white space, escapes
// and the spelling of numbers make no difference. Fingerprints are comparable
// only within one run of the program.
func (j JSON) Fingerprint() uint64 {
	s := scanner{text: string(j)}
	sum, _ := s.fingerprint() // an absent value hashes as one more scalar
	return sum
}

// Equal reports whether two values mean the same, in Fingerprint's sense.
func (j JSON) Equal(other JSON) bool { return j == other || j.Fingerprint() == other.Fingerprint() }

// FingerprintMember hashes a key with its value's fingerprint. The sum of
// these identifies a set of members whatever their order.
func FingerprintMember(key string, value uint64) uint64 {
	return mix(maphash.String(fingerprintSeed, key), value)
}

func mix(a, b uint64) uint64 { return maphash.Comparable(fingerprintSeed, [2]uint64{a, b}) }

func (s *scanner) fingerprint() (uint64, error) {
	first := s.peek()
	if first == '{' || first == '[' {
		var sum uint64
		err := s.container(func(key JSON) error {
			value, err := s.fingerprint()
			if first == '{' {
				sum += FingerprintMember(key.Str(), value)
			} else {
				sum = mix(sum, value)
			}
			return err
		})
		return mix(uint64(first), sum), err
	}
	value, err := s.value()
	switch {
	case value.IsString():
		return mix('"', maphash.String(fingerprintSeed, value.Str())), err
	case value.IsNumber():
		return maphash.String(fingerprintSeed, canonicalNumber(string(value))), err
	}
	return maphash.String(fingerprintSeed, string(value)), err
}

// canonicalNumber spells a number as significant digits and an exponent, so
// 1.10, 1.1 and 11e-1 agree while 9007199254740993 stays apart from its neighbours.
func canonicalNumber(number string) string {
	mantissa, exponent := number, 0
	at := strings.IndexAny(number, "eE")
	if at >= 0 {
		parsed, err := strconv.ParseInt(number[at+1:], 10, 32)
		if err != nil {
			return number
		}
		mantissa, exponent = number[:at], int(parsed)
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent += len(digits) - len(significant) - len(fraction)
	if negative {
		significant = "-" + significant
	}
	if exponent == 0 {
		return significant
	}
	return significant + "e" + strconv.Itoa(exponent)
}
