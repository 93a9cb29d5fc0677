package stdio

import (
	"errors"
	"strings"
)

// isBatchFile reports whether Windows runs a program through cmd.exe, as it does npx.cmd.
func isBatchFile(path string) bool {
	// Windows ignores dots and spaces at the end of a name.
	name := strings.ToLower(strings.TrimRight(path, ". "))
	return strings.HasSuffix(name, ".cmd") || strings.HasSuffix(name, ".bat")
}

// batchCommandLine returns the command line of a cmd.exe that runs a batch file.
// os/exec quotes for ordinary programs, and cmd.exe would act on the & | < > ^
// and % that this leaves bare.
func batchCommandLine(script string, args []string) (string, error) {
	words := []string{quoteForBatch(script)}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", errors.New("an argument holds a line break, which cannot be passed to a .cmd or .bat file")
		}
		words = append(words, quoteForBatch(arg))
	}
	// /d skips AutoRun commands, /e:on allows the substring in quoteForBatch, /v:off
	// makes ! ordinary, and /s removes exactly the outer quotes.
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

func quoteForBatch(word string) string {
	const harmless = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/\@+`
	if word != "" && strings.Trim(word, harmless) == "" {
		return word
	}
	var out strings.Builder
	out.WriteByte('"')
	backslashes := 0
	for _, c := range word {
		switch c {
		case '"':
			// A doubled quote keeps cmd.exe inside the quotes, and the program reads it as one.
			out.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			// Nothing escapes a % here. An empty substring of %cd% after it keeps it from starting a name.
			out.WriteString("%%cd:~,%")
		default:
			out.WriteRune(c)
		}
		if c == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	// Backslashes are doubled only before a quote.
	return out.String() + strings.Repeat(`\`, backslashes) + `"`
}
