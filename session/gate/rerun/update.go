package rerun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"mcpg/redact"
	"mcpg/session/analysis/timeline"
	"mcpg/target/base/textfile"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// checkUpdatable refuses a file that rewriting would turn into another kind, or take from under its writer.
func checkUpdatable(path string, log *recording.Log) error {
	header := log.Header()
	switch {
	case log.Status().Growing:
		return fmt.Errorf("--update cannot change %s, which is still being written", path)
	case log.Status().Warning != "":
		return fmt.Errorf("--update would lose a part of %s: %s", path, log.Status().Warning)
	case header.Writer == "" || log.MasksAsItReads() || strings.HasSuffix(path, ".gz"):
		return fmt.Errorf("--update changes only mcpg's own plain recordings; make one of %s with the export verb", path)
	}
	return nil
}

// planUpdate notes the frame that gives a step its new answer. The answer is redacted already.
// The error says why the step cannot be updated.
func (t *Test) planUpdate(c *comparison, step *timeline.Step, result, failure wire.JSON) error {
	if len(c.changed) > 0 {
		return errors.New("later calls use a value that has changed, so the session must be recorded anew")
	}
	log := t.player.script.log
	response := log.Final(step.Call).Response
	position := int(response.Frame)
	frame, planned := t.updates[position] // a batch may hold several answers
	if !planned {
		var err error
		frame, err = log.Frame(position)
		if err != nil {
			return err
		}
	}
	old := wire.Parse(frame.Body)[response.Item].Raw

	var updated wire.JSON
	switch {
	case step.Result != "" && result != "":
		updated = wire.JSON(strings.Replace(string(old), string(step.Result), string(t.mergeResults(c, step, result)), 1))
	case old.Get("result") != step.Result:
		return errors.New("the recorded answer is part of a task")
	default:
		updated = old.With("result", t.asRecorded(result)).With("error", t.asRecorded(failure))
	}
	if len(redact.Markers(string(updated))) < len(redact.Markers(string(old))) {
		return errors.New("the new answer has fewer masked values than the old; give the recording's --redact-key and --redact-pattern again, or record it anew")
	}
	if result != "" && frame.Failed() {
		head := *frame.HTTP
		head.Status = http.StatusOK
		frame.HTTP = &head
	}
	frame.Body = strings.Replace(frame.Body, string(old), string(updated), 1)
	t.updates[position] = frame
	return nil
}

// mergeResults keeps the recorded result's envelope, which belongs to the recording's revision.
func (t *Test) mergeResults(c *comparison, step *timeline.Step, result wire.JSON) wire.JSON {
	merged := step.Result
	root := place{ignored: t.ignores.pathsOf(step.Step)}
	pairs, _ := c.pair(wire.Substance(step.Result, ""), wire.Substance(result, ""))
	for _, p := range pairs {
		value := t.merge(c, root.below(p.key), p.recorded, p.actual)
		if value == p.recorded {
			continue
		}
		serverInfo := step.Result.Get("_meta", wire.MetaServerInfo)
		if p.key == "_meta" && serverInfo != "" {
			value = value.With(wire.MetaServerInfo, serverInfo)
		}
		merged = merged.With(p.key, value)
	}
	return merged
}

// merge returns recorded with only its differences replaced, so that the file changes little.
func (t *Test) merge(c *comparison, at place, recorded, actual wire.JSON) wire.JSON {
	if recorded == actual || at.ignored.CoverAll() {
		return recorded
	}
	pairs, haveParts := c.pair(recorded, actual)
	if !haveParts {
		leaf := comparison{texts: c.texts, renewed: c.renewed, changed: c.changed}
		leaf.compare(at, recorded, actual)
		if len(leaf.found) == 0 {
			return recorded
		}
		return t.asRecorded(actual)
	}
	var elements []wire.JSON
	for _, p := range pairs {
		value := t.merge(c, at.below(p.key), p.recorded, p.actual)
		if recorded.IsArray() && value != "" {
			elements = append(elements, value)
		} else if recorded.IsObject() && value != p.recorded {
			recorded = recorded.With(p.key, value)
		}
	}
	if recorded.IsArray() {
		return wire.Array(elements)
	}
	return recorded
}

// asRecorded words a new value as the recording would: with the old ids, which its later
// requests still use, and without the numbers of this run's markers, which mean other values there.
func (t *Test) asRecorded(value wire.JSON) wire.JSON {
	restored := t.player.restored.in(value)
	return wire.JSON(replaceMarkers(string(restored), func(marker) string { return "[redacted]" }))
}

// writeUpdates replaces the recording, whole or not at all.
func (t *Test) writeUpdates(ctx context.Context) error {
	if len(t.updates) == 0 {
		return nil
	}
	return textfile.Write(t.Path, func(out io.Writer) error {
		return t.player.script.log.CopyEdited(ctx, out, t.updates)
	})
}
