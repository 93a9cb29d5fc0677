package redact

import "strings"

// Command learns the credentials in a command line and returns a redacted copy.
// It understands --api-key X, --token=X and NAME=value, as after env or -e. It
// takes a URL or a --header for the way to a server, as a bridge to HTTP has them.
func (r *Redactor) Command(argv []string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	arguments := r.parseArguments(argv)
	// Learning comes first, since an argument may repeat a later one.
	for _, a := range arguments {
		r.learnSetting(a.name, a.value)
	}
	redacted := make([]string, len(argv))
	for _, isSupplied := range [...]bool{true, false} {
		for i, a := range arguments {
			if (a.isHeader || a.isURL()) == isSupplied {
				redacted[i] = strings.TrimSuffix(argv[i], a.value) + r.redactArgument(a)
			}
		}
	}
	return redacted
}

// An argument is the value that ends a word of a command line, and its name.
type argument struct {
	name, value string
	isHeader    bool
}

func (a argument) isURL() bool { return hasAnyPrefix(a.value, "http://", "https://") }

func (r *Redactor) redactArgument(a argument) string {
	switch {
	case a.isHeader:
		return r.redactRequestHeader(a.name, a.value)
	case a.isURL() && r.scan.classifySetting(a.name).strength != strong:
		return r.redactURL(a.value)
	}
	return r.redactSetting(a.name, a.value)
}

func (r *Redactor) parseArguments(argv []string) []argument {
	arguments := make([]argument, len(argv))
	var shortFlag passwordFlag
	previous := ""
	for i, word := range argv {
		a := argument{value: word}
		switch {
		case shortFlag.isGlued && len(word) > len(shortFlag.flag) && strings.HasPrefix(word, shortFlag.flag):
			a = argument{name: "password", value: word[len(shortFlag.flag):]}
		case strings.HasPrefix(word, "-"):
			a = r.splitArgument(a)
		case shortFlag.takesPassword(previous):
			a.name = "password"
		case takesValue(previous):
			a.name = previous
			a = r.splitArgument(a)
		default:
			a = r.splitArgument(a)
		}
		if flag, ok := passwordFlagOf(word); ok {
			shortFlag = flag
		}
		arguments[i] = a
		previous = word
	}
	return arguments
}

// splitArgument takes the names off the front of a value: --env=NAME=value has two.
func (r *Redactor) splitArgument(a argument) argument {
	for range 2 {
		end := skip(a.value, 0, nameChar)
		isHeader := isHeaderFlag(a.name) && !a.isURL()
		sign := at(a.value, end)
		if sign != '=' && (sign != ':' || !isHeader) || r.scan.classifySetting(a.name).strength >= setting {
			break
		}
		inner := argument{name: a.value[:end], value: strings.TrimLeft(a.value[end+1:], " "), isHeader: isHeader}
		if isHeader || inner.isURL() {
			return inner
		}
		if !strings.HasPrefix(inner.name, "-") && !r.scan.classifySetting(inner.name).namesCredential() {
			return argument{value: a.value}
		}
		a = inner
	}
	return a
}

func isHeaderFlag(flag string) bool { return flag == "-H" || isOneOf(flag, "--header", "--headers") }

// takesValue tells a flag that may be followed by its value from a switch.
func takesValue(flag string) bool {
	if !strings.HasPrefix(flag, "-") || !consistsOf(flag, nameChar) {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "-")
	return !isOneOf(first, "no", "use", "skip", "enable", "disable", "require", "ask", "prompt")
}
