package redact

import (
	"strings"
	"sync"
)

// A cue is a short text that stands at or near every credential of some shape,
// such as "passw" or "ghp_". One pass over a text finds all cues, and each
// starts a finder there, so another shape costs no further pass.
type cue struct {
	text   string // at least 3 bytes, matched in any letter case
	finder finder
	format *tokenFormat // for findVendorToken
}

// A finder names the code that looks at the surroundings of a cue.
type finder uint8

const (
	// These recognise a credential by its own shape.
	findVendorToken finder = iota
	findWebToken
	findPrivateKey
	findBearer
	findBasic
	findURL
	// These recognise it by what stands next to it.
	findNamed
	findCommand
	findSQL
	findFormField
	findTyping
	findLoginCall
	findColumns // has no cues: findNamed starts it

	finderCount
)

// cueTexts has the cues of each finder. Those of findVendorToken are in tokenFormats.
var cueTexts = [finderCount][]string{
	findWebToken:   {"eyJ"},
	findPrivateKey: {pemBegin},
	findBearer:     {"bearer"},
	findBasic:      {"basic "},
	findURL:        {"://"},
	findNamed: {
		"pass", "pwd", "psk", "secret", "token", "key", "auth", "cookie", "credential", "bearer", "signature", "verifier",
		"sig=", "_pat", "-pat", "pat=", "pat:", `pat"`,
	},
	findCommand:   {"curl", "mysql", "mariadb", "mongo", "redis-cli", "sshpass", "htpasswd", "sqlcmd", "ldap", "login", "zip ", "smbclient", "rabbitmqctl"},
	findSQL:       {"identified "},
	findFormField: {"textbox "},
	findTyping:    {"fill(", ".type(", "sequentially(", "sendKeys(", "send_keys("},
	findLoginCall: {"connect(", "connection(", "login("},
}

// Bits of cueIndex.filter, which say where a cue may start.
const (
	startsHere = 1 << iota
	startsBefore
)

// A cueIndex finds cues by looking at three bytes from every second offset. That
// meets either the first three bytes of a cue or its second to fourth.
type cueIndex struct {
	filter  [1 << 14]uint8 // by trigramHash
	byFirst [32][]cue      // by the low five bits of the first byte
}

func trigramAt(text string, i int) uint32 {
	return uint32(text[i]) | uint32(text[i+1])<<8 | uint32(text[i+2])<<16
}

// trigramHash hashes the first three bytes of a little-endian word. It keeps only
// the low five bits of each, which are the same for a letter's two cases.
func trigramHash(word uint32) uint32 { return (word & 0x1f1f1f) * 0x9e3779b1 >> 18 }

var loadCues = sync.OnceValue(func() *cueIndex {
	index := new(cueIndex)
	for f, texts := range cueTexts {
		for _, text := range texts {
			index.add(cue{text: text, finder: finder(f)})
		}
	}
	for i := range tokenFormats {
		for _, prefix := range tokenFormats[i].prefixes {
			index.add(cue{text: prefix, finder: findVendorToken, format: &tokenFormats[i]})
		}
	}
	return index
})

func (index *cueIndex) add(c cue) {
	first := c.text[0] & 31
	index.byFirst[first] = append(index.byFirst[first], c)
	word := trigramAt(c.text, 0)
	index.filter[trigramHash(word)] |= startsHere
	if len(c.text) > 3 {
		index.filter[trigramHash(trigramAt(c.text, 1))] |= startsBefore
		return
	}
	for following := range uint32(32) {
		index.filter[trigramHash(word>>8|following<<16)] |= startsBefore
	}
}

// next returns the first of i, i+2, ... that passes the filter, and the filter's
// bits. They are 0 at the end of the text.
func (index *cueIndex) next(text string, i int) (int, uint8) {
	filter := &index.filter
	for ; i+8 <= len(text); i += 6 {
		b := text[i : i+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if filter[trigramHash(uint32(word))]|filter[trigramHash(uint32(word>>16))]|filter[trigramHash(uint32(word>>32))] != 0 {
			break
		}
	}
	for ; i+3 <= len(text); i += 2 {
		bits := filter[trigramHash(trigramAt(text, i))]
		if bits != 0 {
			return i, bits
		}
	}
	return i, 0
}

// A progress holds how far each finder has read a text. It is not started before
// there again, which keeps the cost linear.
type progress [finderCount]int

// followCues runs the finders up to last at each of their cues in text.
func (s *scanner) followCues(text string, last finder) {
	index := loadCues()
	var resume progress
	tryAt := func(start int) {
		for _, c := range index.byFirst[text[start]&31] {
			if c.text[1]&31 == text[start+1]&31 && c.finder <= last && start >= resume[c.finder] && hasPrefixFold(text[start:], c.text) {
				resume[c.finder] = s.runFinder(c, text, start, &resume)
			}
		}
	}
	for i, bits := index.next(text, 0); bits != 0; i, bits = index.next(text, i+2) {
		if bits&startsBefore != 0 && i > 0 {
			tryAt(i - 1)
		}
		if bits&startsHere != 0 {
			tryAt(i)
		}
	}
}

// runFinder looks around the cue at start, and returns how far it has read.
func (s *scanner) runFinder(c cue, text string, start int, resume *progress) int {
	end := start + len(c.text)
	switch c.finder {
	case findVendorToken:
		return s.vendorToken(text, start, c)
	case findWebToken:
		return s.webToken(text, start)
	case findPrivateKey:
		return s.privateKey(text, start)
	case findBearer:
		return s.bearerToken(text, start, end)
	case findBasic:
		return s.basicLogin(text, start, end)
	case findURL:
		return s.urlCredentials(text, end)
	case findNamed:
		return s.namedAround(text, start, resume)
	case findCommand:
		return s.commandLine(text, start)
	case findSQL:
		return s.identifiedBy(text, end)
	case findFormField:
		return s.formField(text, end)
	case findLoginCall:
		return s.loginCall(text, end)
	default:
		return s.typedText(text, start, end)
	}
}

// isBlob reports whether text is a long run of data, such as an image in Base64.
// It has no punctuation, and so nothing that would set a credential apart.
func isBlob(text string) bool {
	const minLength, blockLength, punctuation = 4 << 10, 16 << 10, " :=_-.\n<%\\"
	if len(text) < minLength {
		return false
	}
	text = strings.TrimRight(text, "=")
	// A block stays in the processor's fastest cache for all of its searches.
	for start := 0; start < len(text); start += blockLength {
		block := text[start:min(start+blockLength, len(text))]
		for i := range len(punctuation) {
			if strings.IndexByte(block, punctuation[i]) >= 0 {
				return false
			}
		}
	}
	return true
}
