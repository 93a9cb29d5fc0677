package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Miss is a request that the recording holds no answer to.
type Miss struct {
	Method  string `json:"method"`
	Subject string `json:"name,omitempty"`
	// Nearest is the params of the most similar recorded request, if there is one.
	Nearest wire.JSON `json:"nearest,omitempty"`

	detail string
}

func (m *Miss) Error() string {
	return strings.TrimSpace(m.Method+" "+m.Subject) + " " + m.detail
}

func newMiss(request wire.Message) *Miss {
	return &Miss{Method: request.Method, Subject: wire.Subject(request.Method, request.Params)}
}

// withDetail returns the miss as an error that goes on, after the request's name, with the given words.
func (m *Miss) withDetail(format string, args ...any) error {
	m.detail = fmt.Sprintf(format, args...)
	return fault.New(fault.NotRecorded, "%w", m)
}

func (s *source) unanswered(request wire.Message, last calls.Call) error {
	exit, err := s.log.ExitDuring(last)
	if err != nil {
		return err
	}
	why := "the recording ends before its answer"
	if exit != nil {
		why = "the server " + exit.Describe() + " before its answer"
	}
	switch last.Outcome {
	case calls.Cancelled:
		why = "it was cancelled or timed out before its answer"
	case calls.InputRequired:
		why = "the server's question was never answered"
	case calls.TaskStarted:
		why = "its task's result was never fetched"
	default:
	}
	return newMiss(request).withDetail("was recorded, but %s", why)
}

// ambiguous is the miss of a request that a mask leaves with several answers.
func (x *Index) ambiguous(request wire.Message, found match) error {
	var advice string
	marker := slices.Concat(found.contradicted, found.unchecked)[0]
	if marker != bareMarker && len(x.sources) == 1 {
		advice += "; to choose one, send its marker, such as " + marker + ", in that value's place"
	}
	if takesArguments(request.Method) {
		advice += "; --ignore PATH gives their answers in recorded order"
	}
	return newMiss(request).withDetail("matches %d recorded requests through a mask, and their answers differ%s", found.rivals, advice)
}

// unrecordedAnswer is the miss of a caller whose latest answer no recorded client gave. It
// does not quote that answer, which may hold a password.
func unrecordedAnswer(request wire.Message, example recordedCall, given int, found match) error {
	questions, err := example.questions()
	if err != nil {
		return err
	}
	miss := newMiss(request)
	switch {
	case found.rivals > 0:
		return miss.withDetail("was recorded with %d answers to its question that differ in a masked value, and their results differ", found.rivals)
	case given > len(questions):
		return miss.withDetail("is not in the recording with these answers to its questions")
	}
	return miss.withDetail("is not in the recording with this answer to its question; the first recorded answer is %s", preview(questions[given-1].answer))
}

// What a miss looks at is bounded, so that its cost does not grow with the recording.
const (
	maxSubjectsNamed = 12
	maxSamples       = 200
	maxCachedBytes   = 2 << 10
)

// A sample is a recorded request that a miss may show as the nearest.
type sample struct {
	recordedCall
	key    uint64
	params wire.Node // once they have been read, unless they are large
}

func (x *Index) keepSubject(call calls.Call) {
	subjects := x.subjects[call.Method]
	if len(subjects) < maxSubjectsNamed && !slices.Contains(subjects, call.Subject) {
		x.subjects[call.Method] = append(subjects, call.Subject)
	}
}

func (f *family) keepSample(recorded recordedCall, call calls.Call) {
	samples := f.samples[call.Subject]
	if len(samples) < maxSamples && !slices.ContainsFunc(samples, func(s *sample) bool { return s.key == call.Key }) {
		f.samples[call.Subject] = append(samples, &sample{recordedCall: recorded, key: call.Key})
	}
}

func (s *sample) read() (wire.Node, error) {
	if s.params.JSON != "" {
		return s.params, nil
	}
	request, err := s.source.message(s.call().Request)
	if err != nil {
		return wire.Node{}, err
	}
	params := calls.Essence(request.Params)
	if len(params) > maxCachedBytes {
		return params.Tree(), nil
	}
	s.params = wire.JSON(strings.Clone(string(params))).Tree()
	return s.params, nil
}

// miss says what the recording has that is closest to a request. The caller holds x.mu.
func (x *Index) miss(request wire.Message) error {
	miss := newMiss(request)
	var samples []*sample
	family := x.families[familyKeyOf(miss.Method, miss.Subject)]
	if family != nil {
		samples = family.samples[miss.Subject]
	}
	subjects := x.subjects[miss.Method]
	if len(subjects) == 0 {
		return miss.withDetail("is not in the recording")
	}
	if len(samples) == 0 {
		return miss.withDetail("is not in the recording, which has %s for: %s", miss.Method, strings.Join(subjects, ", "))
	}

	asked := calls.Essence(request.Params).Tree()
	bestScore := 0
	for _, sample := range samples {
		params, err := sample.read()
		if err != nil {
			return err
		}
		score := likeness(params, asked)
		if miss.Nearest == "" || score > bestScore {
			miss.Nearest = params.JSON
			bestScore = score
		}
	}
	if !takesArguments(miss.Method) {
		return miss.withDetail("is not in the recording with these parameters; the nearest recorded are %s", preview(miss.Nearest))
	}
	return miss.withDetail("is not in the recording with these arguments; the nearest recorded are %s (--match name ignores arguments, and --ignore PATH one of them)",
		preview(cmp.Or(miss.Nearest.Get("arguments"), wire.EmptyObject)))
}

func preview(value wire.JSON) string { return wire.Clip(string(value.Compact()), 600) }

// likeness scores how much two values share: equal members count most, then
// common starts of strings, and members that only one has count against.
func likeness(a, b wire.Node) int {
	const equal = 100
	if !a.IsObject() || !b.IsObject() {
		if a.JSON == b.JSON || Fits(a.JSON, b.JSON) {
			return equal
		}
		x, y := a.Text(), b.Text()
		shared := 0
		for shared < min(len(x), len(y)) && x[shared] == y[shared] {
			shared++
		}
		return equal * shared / (max(len(x), len(y)) + 1)
	}
	score := 0
	others := b.ByKey()
	for _, member := range a.Children {
		if other, ok := others[member.Key]; ok {
			score += 1 + likeness(member, other)
		} else {
			score--
		}
	}
	return score
}
