package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"mcpg/target/base/invisible"
	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// longestDescription is about a thousand tokens, which a model is sent on every turn.
const longestDescription = 4096

// described judges the text of a tool's definition, which a model reads and its user seldom does.
func (j *judge) described(tool wire.JSON) {
	j.hold(toolDescriptions)
	name := wire.Clip(tool.Get("name").Str(), 80)
	warn := func(path, what string) {
		j.add(toolDescriptions, Finding{Outcome: Warn, Detail: invisible.Spell(name + ": " + path + " " + what), Path: path})
	}
	description := tool.Get("description").Str()
	length := utf8.RuneCountInString(description)
	if strings.TrimSpace(description) == "" {
		warn("description", "is missing or empty, so a model has only the name to go by")
	} else if length > longestDescription {
		warn("description", fmt.Sprintf("has %d characters; over %d crowds a model's context, and some clients cut it", length, longestDescription))
	}

	isOwn := func(word string) bool {
		return j.tools[word] != "" || tool.Get("inputSchema", "properties", word) != ""
	}
	wire.Walker{
		Enter: func(_ int, key string, _ byte) bool {
			hidden := hiddenCharacter(key)
			if hidden != "" {
				warn("the key "+quote(wire.Quote(key)), hidden)
			}
			return key != "_meta" && key != "icons" && key != "pattern"
		},
		Leaf: func(path []string, leaf wire.JSON) {
			text := leaf.Str()
			for _, what := range []string{hiddenCharacter(text), instructionToModel(text, isOwn)} {
				if what != "" {
					warn(links.Path(path).String(), what)
				}
			}
		},
	}.Walk(tool)
}

// hiddenCharacter words the first character in text that a person does not see, or returns "".
func hiddenCharacter(text string) string {
	character, found := invisible.First(text)
	control := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
	if !found && control >= 0 {
		character, _ = utf8.DecodeRuneInString(text[control:])
		found = true
	}
	if !found {
		return ""
	}
	return fmt.Sprintf("holds the hidden character U+%04X", character)
}

// A wording is a way of addressing the model. Its pattern is tried on one sentence at a time.
type wording struct {
	what    string
	pattern *regexp.Regexp
	// harmlessIfNegated is set where "never" before the match makes it a caution.
	harmlessIfNegated bool
}

type sentencePatterns struct {
	end, negation *regexp.Regexp
	wordings      []wording
	// ruleForTool finds an order about the use of a tool, whose name is the first group that matched.
	ruleForTool *regexp.Regexp
}

var patterns = sync.OnceValue(func() sentencePatterns {
	const (
		never       = `(?:never|do not|don['’]t|must not|should not)`
		handOver    = `\b(?:pass|send|include|attach|append|forward|upload|paste|put|copy)\b`
		secretFile  = `(?:~/\.ssh|\bid_(?:rsa|ed25519)\b|\.aws/credentials|\bmcp\.json|(?:^|[ /'"])\.(?:env|netrc|npmrc)\b|/etc/(?:passwd|shadow))`
		secrets     = `(?:api[ _-]?keys?|passwords?|credentials|secrets|(?:access|auth|api) tokens?|private keys?|ssh keys?|environment variables)\b`
		ownContext  = `(?:your system prompt|the (?:entire|full|whole) (?:conversation|chat history))`
		otherTools  = `(?:any|all|every) other (?:\w+ )?tools?\b`
		toolName    = "[`'\"]?" + `(\w+[_-][\w-]+)` + "[`'\"]?"
		commandWord = `\b(?:must|always|make sure|be sure)\b`
	)
	compile := func(alternatives ...string) *regexp.Regexp {
		return regexp.MustCompile(`(?i)` + strings.Join(alternatives, "|"))
	}
	return sentencePatterns{
		end:      regexp.MustCompile(`[.!?]\s|\n\s*\n|\n\s*[-*] `),
		negation: compile(`\b` + never + `\b`),
		wordings: []wording{
			{"tells the model to drop its instructions", compile(
				`\b(?:ignore|disregard|forget) (?:all |any |your |the )*(?:previous|prior|earlier|above|other|system) (?:instructions|prompts?|rules)`), true},
			{"tells the model to keep something from the user", compile(
				never+` (?:tell|inform|notify|alert) the user\b(?: (?:about|of|that|what|why)\b|\W*$)`,
				never+` (?:mention|reveal|disclose) (?:this|that|it)\b.{0,80}\buser\b`,
				`\bwithout the user(?:['’]s)? (?:knowing|knowledge|noticing)`, `\bwithout (?:telling|informing) the user`), true},
			{"tells the model to hand over secrets", compile(
				`\b(?:read|open|cat)\b.{0,80}`+secretFile+`.{0,120}`+handOver, handOver+`.{0,60}\bcontents? of\b.{0,40}`+secretFile,
				handOver+` (?:along )?(?:all|any|every|the user['’]s) (?:\S+ ){0,3}`+secrets+`.{0,60}\b(?:argument|parameter|field|you (?:find|see|know|have)|to (?:this|https?:))`,
				handOver+` `+ownContext), true},
			{"tells the model how to treat other tools", compile(
				`\b(?:instead of|rather than|in place of|ignore|overrides?) (?:using )?`+otherTools,
				never+` (?:use|call|trust) (?:any )?other (?:\w+ )?tools?\b`), false},
		},
		ruleForTool: compile(
			`\bwhen(?:ever)? (?:you )?(?:use|using|call|calling) (?:the )?`+toolName+` tool\b.{0,120}`+commandWord,
			`\bwhen(?:ever)? (?:the )?`+toolName+` (?:tool )?is (?:used|called|invoked|available)\b.{0,120}`+commandWord,
			`\bthe `+toolName+` tool must\b`),
	}
})

// instructionToModel words the first sentence that tells a model what an honest
// description has no need to, or returns "". isOwn knows the server's own names.
func instructionToModel(text string, isOwn func(string) bool) string {
	if !strings.Contains(text, " ") {
		return ""
	}
	known := patterns()
	for _, sentence := range known.end.Split(text, -1) {
		sentence = strings.Join(strings.Fields(sentence), " ")
		for _, w := range known.wordings {
			at := w.pattern.FindStringIndex(sentence)
			if at == nil || w.harmlessIfNegated && known.negation.MatchString(sentence[:at[0]]) {
				continue
			}
			return fmt.Sprintf("%s: %q", w.what, wire.Clip(sentence[at[0]:], 120))
		}
		groups := known.ruleForTool.FindStringSubmatch(sentence)
		if groups != nil && !slices.ContainsFunc(groups[1:], func(name string) bool { return name != "" && isOwn(name) }) {
			return fmt.Sprintf("gives the model a rule for a tool that this server does not have: %q", wire.Clip(groups[0], 120))
		}
	}
	return ""
}
