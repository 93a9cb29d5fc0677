package redact

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"strconv"
	"strings"
)

const (
	// MostListed is how many suspects a listing holds.
	MostListed = 20
	// MostCounted is where the count of suspects stops.
	MostCounted = 10_000
	mostPlaces  = 3
	longestPath = 120
)

// A Place is where a value stands in an export. It has neither a frame nor a
// step if it is in the header or the summary.
type Place struct {
	Frame int64 `json:"frame,omitempty"`
	Step  int   `json:"step,omitempty"`
	// Path is a dotted path into the JSON, or the name of some other text.
	Path string `json:"path"`
}

func (p Place) String() string {
	var parts []string
	if p.Step != 0 {
		parts = append(parts, fmt.Sprintf("step %d", p.Step))
	}
	if p.Frame != 0 {
		parts = append(parts, fmt.Sprintf("frame %d", p.Frame))
	}
	if p.Path != "" {
		parts = append(parts, p.Path)
	}
	return strings.Join(parts, ", ")
}

// A Suspect is a value that no rule has masked, and that looks generated and secret.
// Listings end up in CI logs and tickets, so only its start is shown.
type Suspect struct {
	Value  string `json:"-"`
	Start  string `json:"start"`
	Length int    `json:"length"`
	// Labelled says that the words before the value speak of a secret.
	Labelled bool `json:"labelled"`
	// Pattern is a --redact-pattern that matches the value, without giving it away.
	Pattern string `json:"pattern"`
	// Count is how often the value turns up, and Places are the first few of those.
	Count  int     `json:"count"`
	Places []Place `json:"places"`
}

// Suspects gathers the suspects in some texts, in bounded memory. The zero value is ready to use.
type Suspects struct {
	seed maphash.Seed
	// seen holds every suspect by its hash. The entry is nil for one that is only counted.
	seen                 map[uint64]*Suspect
	labelled, unlabelled []*Suspect
}

// Add looks through text, which stands at a place. If text is JSON, a value's path within it is added to the place.
func (s *Suspects) Add(text string, place Place) {
	eachSuspect(text, func(where span, labelled bool) {
		suspect := s.note(text[where.start:where.end], labelled)
		if suspect == nil {
			return
		}
		suspect.Count++
		// The count bounds the work, as finding a path means reading the text again.
		if suspect.Count <= mostPlaces {
			exact := place
			exact.Path = joinPath(place.Path, pathAt(text, where.start))
			suspect.addPlace(exact)
		}
	})
}

func (s *Suspect) addPlace(place Place) {
	if len(s.Places) == 0 || s.Places[len(s.Places)-1] != place {
		s.Places = append(s.Places, place)
	}
}

// note counts a value, and returns its entry if it is among those that are listed.
func (s *Suspects) note(value string, labelled bool) *Suspect {
	if s.seen == nil {
		s.seed = maphash.MakeSeed()
		s.seen = map[uint64]*Suspect{}
	}
	hash := maphash.String(s.seed, value)
	suspect := s.seen[hash]
	if suspect != nil {
		suspect.Labelled = suspect.Labelled || labelled
		return suspect
	}
	list := &s.unlabelled
	if labelled {
		list = &s.labelled
	}
	if len(*list) < MostListed {
		suspect = newSuspect(strings.Clone(value), labelled)
		*list = append(*list, suspect)
	}
	if suspect != nil || len(s.seen) < MostCounted {
		s.seen[hash] = suspect
	}
	return suspect
}

func newSuspect(value string, labelled bool) *Suspect {
	start := value[:min(len(value)/4, 10)]
	rest := `[\w+/=.~-]`
	if !consistsOf(value, tokenChar|equals) {
		rest = `\S`
	}
	// A regular expression repeats at most 1,000 times.
	repeat := fmt.Sprintf("{%d}", len(value)-len(start))
	if len(value) > 1000 {
		repeat = "{900,}"
	}
	return &Suspect{Value: value, Start: start, Length: len(value), Labelled: labelled, Pattern: regexp.QuoteMeta(start) + rest + repeat}
}

// Total is the number of distinct suspects, up to MostCounted.
func (s *Suspects) Total() int { return min(len(s.seen), MostCounted) }

// List returns up to MostListed suspects: the labelled ones first, and then in order of appearance.
func (s *Suspects) List() []Suspect {
	listed := []Suspect{}
	for _, labelled := range []bool{true, false} {
		for _, list := range [][]*Suspect{s.labelled, s.unlabelled} {
			for _, suspect := range list {
				if suspect.Labelled == labelled && len(listed) < MostListed {
					listed = append(listed, *suspect)
				}
			}
		}
	}
	return listed
}

func joinPath(outer, inner string) string {
	path := strings.Trim(outer+"."+inner, ".")
	if len(path) > longestPath {
		path = "…" + path[len(path)-longestPath:]
	}
	return strings.ToValidUTF8(path, "")
}

// pathAt returns the dotted path of the JSON value that holds an offset, or "" if text is not JSON.
func pathAt(text string, offset int) string {
	type container struct {
		isArray bool
		index   int
		key     string
	}
	if !opensJSON(text, skip(text, 0, space)) {
		return ""
	}
	var open []container
	for i := 0; i < offset; i++ {
		last := len(open) - 1
		switch c := text[i]; {
		case c == '{' || c == '[':
			open = append(open, container{isArray: c == '['})
		case last < 0:
			if !space.has(c) {
				return ""
			}
		case c == '}' || c == ']':
			open = open[:last]
		case c == ',':
			open[last].index++
		case c == '"':
			end := closingQuote(text, i)
			if at(text, skip(text, end+1, space)) == ':' {
				open[last].key = text[i+1 : end]
			}
			i = end
		}
	}
	parts := make([]string, len(open))
	for i, c := range open {
		switch {
		case c.isArray:
			parts[i] = strconv.Itoa(c.index)
		case LooksGenerated(c.key):
			parts[i] = "*" // it may be a secret itself
		default:
			parts[i] = c.key
		}
	}
	return strings.Join(parts, ".")
}
