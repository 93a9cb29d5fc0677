package fuzz

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"mcpg/session/gate/scenario"
	"mcpg/session/schema"
	"mcpg/session/schema/shapes"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// Kind is a way in which a server can fail.
type Kind string

// The kinds.
const (
	Crash         Kind = "crash"
	Hang          Kind = "hang"
	Malformed     Kind = "malformed"
	OutputSchema  Kind = "output-schema"
	InternalError Kind = "internal-error"
)

var caughtKinds = map[scenario.Caught]Kind{
	scenario.CaughtOutput: OutputSchema, scenario.CaughtShape: Malformed, scenario.CaughtException: InternalError,
}

// symptom is how one call went wrong. The zero value is that it did not.
type symptom struct {
	kind Kind
	// detail is for people. signature is the part of it that tells one failure from another, and may be empty.
	detail, signature string
	// exit is how a stdio server ended.
	exit      string
	arguments wire.JSON
}

// needsRestart reports whether the server is of no more use.
func (s symptom) needsRestart() bool { return s.kind == Crash || s.kind == Hang }

// symptomOf judges a call. A refusal is no symptom, and nor is an internal error unless the arguments were sound.
func symptomOf(outcome service.Outcome, exchange scenario.Exchange, revision string, sound bool) symptom {
	described := func(kind Kind, detail string) symptom { return symptom{kind: kind, detail: detail, signature: detail} }
	err := outcome.Err()
	refusal, isRefusal := errors.AsType[*wire.RPCError](err)
	status, isStatus := errors.AsType[*wire.StatusError](err)
	isInternal := isRefusal && refusal.Code == wire.CodeInternalError
	caught, caughtText := scenario.CaughtFault(outcome)
	var misshapen []schema.Problem
	if err == nil {
		misshapen = shapes.Result(revision, "tools/call", outcome.Result)
	}
	switch {
	case fault.Is(err, fault.Unreachable):
		return symptom{kind: Crash, detail: err.Error()}
	case fault.Is(err, fault.Timeout):
		return symptom{kind: Hang, detail: err.Error()}
	case len(exchange.Faults) > 0:
		return described(Malformed, "the server sent "+exchange.Faults[0])
	case fault.Is(err, fault.Protocol) && !isRefusal:
		return described(Malformed, err.Error())
	case len(misshapen) > 0:
		return described(Malformed, misshapen[0].Message)
	case len(outcome.Problems) > 0:
		return described(OutputSchema, outcome.Problems[0].Message)
	case sound && caught != "":
		return described(caughtKinds[caught], "the server's SDK caught "+string(caught)+": "+strings.Join(strings.Fields(caughtText), " "))
	case sound && isInternal:
		return symptom{kind: InternalError, detail: err.Error(), signature: refusal.Message}
	case sound && isStatus && !isRefusal && status.Status >= http.StatusInternalServerError:
		return described(InternalError, err.Error())
	}
	return symptom{}
}

// resembles reports whether two calls failed in the same way, but for ids, counts and what was repeated from their arguments.
func (s symptom) resembles(other symptom) bool {
	if s.kind != other.kind || s.exit != other.exit {
		return false
	}
	var sent []string
	for _, arguments := range []wire.JSON{s.arguments, other.arguments} {
		wire.Walker{Leaf: func(_ []string, leaf wire.JSON) {
			// A message may repeat a text as it is, or with its escapes.
			sent = slices.Concat(sent, wordsOf(leaf.Text()), wordsOf(string(leaf)))
		}}.Walk(arguments)
	}
	varies := func(word string) bool {
		const longWord = 16 // which may have been cut short
		return strings.ContainsFunc(word, unicode.IsDigit) || slices.ContainsFunc(sent, func(given string) bool {
			return strings.EqualFold(given, word) || len(word) >= longWord && strings.Contains(given, word)
		})
	}
	return slices.Equal(slices.DeleteFunc(wordsOf(s.signature), varies), slices.DeleteFunc(wordsOf(other.signature), varies))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
