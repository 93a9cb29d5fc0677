package display

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Result words the result of a method: text as text, and binary content as a
// summary. What it does not know is shown as indented JSON. The text is Safe.
func Result(method string, result wire.JSON) string {
	var parts []string
	switch {
	case method == "tools/call" && result.Get("content").IsArray():
		parts = toolParts(result)
	case method == "resources/read" && result.Get("contents").IsArray():
		contents := slices.Collect(result.Get("contents").Elements())
		for _, item := range contents {
			parts = append(parts, resource(item, len(contents) > 1))
		}
	case method == "prompts/get" && result.Get("messages").IsArray():
		for message := range result.Get("messages").Elements() {
			parts = append(parts, message.Get("role").Str()+": "+Block(message.Get("content")))
		}
	case method == "completion/complete" && result.Get("completion", "values").IsArray():
		for value := range result.Get("completion", "values").Elements() {
			parts = append(parts, value.Text())
		}
	default:
		parts = []string{result.Indent()}
	}
	if strings.Join(parts, "") == "" {
		parts = append(parts, unknownFields(result)...)
	}
	for i, part := range parts {
		parts[i] = Safe(strings.TrimSuffix(part, "\n"))
	}
	return strings.Join(parts, "\n")
}

// unknownFields returns, as JSON, the fields of a result that the protocol does not define, if it has any.
func unknownFields(result wire.JSON) []string {
	defined := []string{
		"content", "structuredContent", "isError", "contents", "messages", "description", "completion",
		"_meta", "resultType", "ttlMs", "cacheScope",
	}
	for _, key := range defined {
		result = result.With(key, "")
	}
	if result == wire.EmptyObject {
		return nil
	}
	return []string{result.Indent()}
}

// toolParts shows structured content once: in place of the text block that
// repeats it, or else after the blocks.
func toolParts(result wire.JSON) (parts []string) {
	structured := result.Get("structuredContent")
	shown := !structured.Present()
	for block := range result.Get("content").Elements() {
		text := Block(block)
		repeated, err := wire.ParseJSON(text)
		if !shown && err == nil && repeated.Equal(structured) {
			text = structured.Indent()
			shown = true
		}
		// SDKs wrap a tool's plain text as the one member of its structured content.
		if !shown && wraps(structured, text) {
			shown = true
		}
		parts = append(parts, text)
	}
	if !shown {
		parts = append(parts, structured.Indent())
	}
	return parts
}

func wraps(structured wire.JSON, text string) (only bool) {
	for _, value := range structured.Members() {
		if only || value.Text() != text {
			return false
		}
		only = true
	}
	return only
}

// Block words one content block. The text is not yet Safe.
func Block(block wire.JSON) string {
	kind := block.Get("type").Str()
	switch kind {
	case "text":
		text := block.Get("text")
		if text != "" {
			return text.Text()
		}
	case "image", "audio":
		return binary(kind, block.Get("mimeType"), block.Get("data"))
	case "resource":
		return resource(block.Get("resource"), true)
	case "resource_link":
		return strings.TrimSpace(fmt.Sprintf("[link %s] %s", block.Get("uri").Str(), block.Get("name").Str()))
	}
	return block.Indent()
}

func resource(contents wire.JSON, labelled bool) string {
	label := "resource " + contents.Get("uri").Str()
	switch {
	case contents.Get("blob").Present():
		return binary(label, contents.Get("mimeType"), contents.Get("blob"))
	case contents.Get("text") == "":
		return contents.Indent()
	case labelled:
		return "[" + label + "]\n" + contents.Get("text").Text()
	}
	return contents.Get("text").Text()
}

func binary(label string, mimeType, data wire.JSON) string {
	size := base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(data.Str(), "=")))
	return fmt.Sprintf("[%s: %s, %s]", label, cmp.Or(mimeType.Str(), "binary"), Size(size))
}

// Notification words a notification on one Safe line.
func Notification(method string, params wire.JSON) string {
	switch method {
	case "notifications/message":
		source := strings.TrimSpace(params.Get("level").Str() + " " + params.Get("logger").Str())
		return Line(source + ": " + params.Get("data").Text())
	case "notifications/resources/updated":
		return Line("updated: " + params.Get("uri").Str())
	}
	text := strings.TrimPrefix(method, "notifications/")
	rest := params.With("_meta", "")
	if rest != wire.EmptyObject {
		text += " " + string(rest.Compact())
	}
	return Line(text)
}

// KnownMilliseconds is Milliseconds for a figure that a recording may lack.
func KnownMilliseconds(ms *float64) string {
	if ms == nil {
		return "-"
	}
	return Milliseconds(*ms)
}

var gapSentences = map[recording.Gap]string{
	recording.GapUnknown:    "At least one of the recordings is incomplete.",
	recording.GapGrowing:    "The recording is still being written.",
	recording.GapStopped:    "The recording is incomplete: its later frames could not be written.",
	recording.GapUnfinished: "The recording is incomplete: its recorder did not finish it.",
	recording.GapNarrowed:   "The recording is incomplete: a filter narrowed it.",
	recording.GapInSource:   "The recording is incomplete: it was copied from a log that was not finished, or it continues a file that was lost.",
}

// Integrity says in a sentence whether a recording is as its recorder left it.
func Integrity(integrity recording.Integrity, gap recording.Gap) string {
	switch integrity {
	case recording.Whole:
		return "The recording is whole."
	case recording.Incomplete:
		return gapSentences[gap]
	case recording.Edited:
		return "The recording was edited after it was written."
	default:
		return "Another tool wrote the recording, so its integrity is unknown."
	}
}

// Written tells whoever wrote a recording what it holds.
func Written(path string, contents recording.Contents) string {
	return WrittenSummary(Count(contents.Frames, "frame"), path, contents.Masked.String()) +
		" Masking can miss a secret; the export verb lists what looks like one."
}

// WrittenSummary says what went into a file, and what is masked in it.
func WrittenSummary(what, path, masked string) string {
	return Line(fmt.Sprintf("Wrote %s to %s: %s; arguments and results are included.", what, path, masked))
}

// Frame words a frame on one Safe line, after its direction.
func Frame(frame wire.Frame) string {
	var parts []string
	info := frame.HTTP
	if info != nil {
		parts = append(parts, info.Method, info.URL, info.Error)
		if info.Status != 0 {
			parts = append(parts, fmt.Sprintf("HTTP %d", info.Status))
		}
		if info.Event != "" {
			parts = append(parts, "event "+info.Event+":")
		}
	}
	if frame.Channel == wire.Stderr {
		parts = append(parts, "stderr:")
	}
	body := strings.ReplaceAll(Safe(frame.Body), "\n", " ")
	for _, message := range frame.Messages() {
		if message.Problem != "" {
			body += "  [violation: " + Line(message.Problem) + "]"
		}
	}
	return strings.TrimSpace(Line(strings.Join(parts, " ")) + " " + body)
}
