package shrink

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mcpg/session/analysis/timeline"
	"mcpg/session/gate/rerun"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Kind is a way in which a step can fail.
type Kind string

// The kinds.
const (
	ToolError      Kind = "tool_error"
	ProtocolError  Kind = "protocol_error"
	TransportError Kind = "transport_error"
	Crash          Kind = "crash"
	// Unanswered is a hang, or a call whose recording does not tell why it got no answer.
	Unanswered Kind = "unanswered"
)

// Failure is how a step failed. The zero value is that it did not.
type Failure struct {
	Kind Kind `json:"kind"`
	// Code is that of a JSON-RPC error, or of the server's exit.
	Code int64 `json:"code,omitempty"`
	// Message is the error's text, or the line of stderr that names the cause of a crash.
	Message string `json:"message,omitempty"`
}

func (f Failure) String() string {
	var text string
	switch f.Kind {
	case "":
		return "no failure"
	case Crash:
		text = fmt.Sprintf("the server exits with code %d", f.Code)
	case Unanswered:
		text = "no answer"
	case ProtocolError:
		text = fmt.Sprintf("error %d", f.Code)
	default:
		text = "a " + strings.ReplaceAll(string(f.Kind), "_", " ")
	}
	if f.Message == "" {
		return text
	}
	return text + ": " + wire.Clip(f.Message, 200)
}

type failurePatterns struct{ cause, varying *regexp.Regexp }

var patterns = sync.OnceValue(func() failurePatterns {
	return failurePatterns{
		// A line of a stack trace is indented, and the line that names its cause is not.
		cause: regexp.MustCompile(`(?i)^(?:\S.*)?(?:panic|fatal|error|exception|assert|abort|segmentation)`),
		// The first group is a status, which tells one failure from another. The rest are ids, counts and times.
		varying: regexp.MustCompile(`(?i)(\b(?:http|status|code|errno|error)\W{1,3}\d{1,3}\b)|[\w-]*\d[\w.:-]*`),
	}
})

// failureOf reads how a step of a log failed.
func failureOf(log *recording.Log, step *timeline.Step) (Failure, error) {
	switch step.Outcome {
	case calls.ToolError.String():
		return Failure{Kind: ToolError, Message: textOf(step.Result)}, nil
	case calls.ProtocolError.String():
		return Failure{Kind: ProtocolError, Code: step.Error.Get("code").Int(), Message: strings.Clone(step.Error.Get("message").Str())}, nil
	case calls.TransportError.String():
		return Failure{Kind: TransportError, Message: strings.Clone(step.Error.Get("message").Str())}, nil
	case calls.Unanswered.String(), calls.Cancelled.String():
		if step.Stopped() {
			return Failure{}, nil
		}
		if !crashed(step.ServerExit) {
			return Failure{Kind: Unanswered}, nil
		}
		cause, err := causeOfCrash(log, step)
		return Failure{Kind: Crash, Code: int64(step.ServerExit.Code), Message: cause}, err
	}
	return Failure{}, nil
}

// crashed is false for a server that may only have been told to end, with a call still open.
func crashed(exit *timeline.ServerExit) bool {
	const interrupted, killed, terminated = 128 + 2, 128 + 9, 128 + 15
	return exit != nil && exit.Code != 0 && exit.Code != interrupted && exit.Code != killed && exit.Code != terminated
}

// causeOfCrash returns the last line that names an error, of those that the server wrote on stderr after a step's request.
func causeOfCrash(log *recording.Log, step *timeline.Step) (string, error) {
	request := log.Call(step.Call).Request.Frame
	tail := step.ServerExit.Positions
	if len(tail) == 0 {
		return "", nil
	}
	// A long stack trace pushes its first line out of the exit's own tail.
	const searchedLines = 2000
	positions := log.StderrUpTo(tail[len(tail)-1])
	for i := len(positions) - 1; i >= max(0, len(positions)-searchedLines) && positions[i] > request; i-- {
		frame, err := log.Frame(int(positions[i]))
		if err != nil {
			return "", err
		}
		if NamesCause(frame.Body) {
			return strings.Clone(strings.TrimSpace(frame.Body)), nil
		}
	}
	return "", nil
}

// NamesCause reports whether a line of a server's stderr seems to say why it crashed.
func NamesCause(line string) bool { return patterns().cause.MatchString(line) && !isGoFrame(line) }

// isGoFrame recognises a function in a Go stack trace, which is not indented, such as panic({0x1, 0x2}).
func isGoFrame(line string) bool {
	name, _, isCall := strings.Cut(line, "(")
	return isCall && !strings.Contains(name, " ") && strings.HasSuffix(line, ")") && !strings.Contains(line, ": ")
}

func textOf(result wire.JSON) string {
	var texts []string
	for block := range result.Get("content").Elements() {
		texts = append(texts, block.Get("text").Str())
	}
	return strings.Clone(cmp.Or(strings.TrimSpace(strings.Join(texts, "\n")), string(result.Get("structuredContent").Compact())))
}

// recursAs reports whether a failure is the same as another, but for what varies from run to run.
func (f Failure) recursAs(again Failure, ignored rerun.TextPatterns) bool {
	if f.Kind != again.Kind || f.Code != again.Code {
		return false
	}
	return steadyText(ignored.Blank(f.Message)) == steadyText(ignored.Blank(again.Message))
}

// mayBe reports whether a recording that tells little of a failure may have been of this one.
func (f Failure) mayBe(again Failure) bool {
	noAnswer := again.Kind == Crash || again.Kind == Unanswered || again.Kind == TransportError
	crashWithoutStderr := f.Kind == Crash && f.Message == "" && again.Kind == Crash && again.Code == f.Code
	return f.Kind == Unanswered && noAnswer || crashWithoutStderr
}

// steadyText leaves out each word with a digit, as ids differ on a fresh server and counts with fewer calls.
func steadyText(text string) string {
	return patterns().varying.ReplaceAllString(text, "${1}#")
}
