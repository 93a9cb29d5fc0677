package redact

import "strings"

// Command learns the credentials in a command line and returns a redacted copy.
// It understands --api-key X, --token=X, --header "Authorization: X" and
// NAME=value, as after env or -e.
func (r *Redactor) Command(argv []string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Learning comes first, since an argument may repeat a later one.
	arguments := make([]argument, len(argv))
	for i, text := range argv {
		arguments[i] = r.parseArgument(argv[:i], text)
		r.learnSetting(arguments[i].name, arguments[i].value)
	}
	redacted := make([]string, len(argv))
	for i, a := range arguments {
		redacted[i] = strings.TrimSuffix(argv[i], a.value) + r.redactSetting(a.name, a.value)
	}
	return redacted
}

// An argument is the value that ends a word of a command line, and its name.
type argument struct{ name, value string }

func (r *Redactor) parseArgument(before []string, text string) argument {
	a := argument{value: text}
	if len(before) > 0 && !strings.HasPrefix(text, "-") {
		if flag := before[len(before)-1]; takesValue(flag) {
			a.name = flag
		}
	}
	// Twice, for --env=NAME=value.
	for range 2 {
		end := skip(a.value, 0, nameChar)
		name, rest := a.value[:end], a.value[end:]
		isAssignment := at(rest, 0) == '=' || at(rest, 0) == ':' && isHeaderFlag(a.name)
		if !isAssignment || r.scan.classifySetting(a.name).strength >= setting {
			break
		}
		a = argument{name, strings.TrimLeft(rest[1:], " ")}
		if r.scan.classifySetting(name).strength < setting && !strings.HasPrefix(name, "-") {
			return argument{value: text}
		}
	}
	return a
}

func isHeaderFlag(flag string) bool { return isOneOf(flag, "-H", "--header", "--headers") }

// takesValue tells a flag that may be followed by its value from a switch.
func takesValue(flag string) bool {
	if !strings.HasPrefix(flag, "-") || !consistsOf(flag, nameChar) {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "-")
	return !isOneOf(first, "no", "use", "skip", "enable", "disable", "require", "ask", "prompt")
}
