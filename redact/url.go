package redact

import "strings"

// urlPasswords finds the credentials in the user information of URLs.
func (s *scanner) urlPasswords(text string) {
	for i := indexFrom(text, 0, ':'); i >= 0; i = indexFrom(text, i+1, ':') {
		if strings.HasPrefix(text[i:], "://") {
			s.urlPassword(text, i+len("://"))
		}
	}
}

// urlPassword finds the password in the authority that begins at start.
func (s *scanner) urlPassword(text string, start int) {
	end := start
	for end < len(text) && !space.has(text[end]) && strings.IndexByte(`/?"<>\`, text[end]) < 0 {
		end++
	}
	userinfo := text[start : start+max(0, strings.LastIndexByte(text[start:end], '@'))]
	user, password, _ := strings.Cut(userinfo, ":")
	switch {
	case password == "":
		if hasRandomRun(user, 20) {
			s.add(text, start, start+len(user), kindToken)
		}
	case !isPlaceholder(password) && !IsMasked(userinfo) && !isExampleLogin(user, password):
		s.add(text, start+len(user)+1, start+len(userinfo), kindPassword)
		added := &s.hits[len(s.hits)-1]
		added.value = percentEscapes.decode(added.value)
		// In postgres:postgres@ the password is a word with many other uses.
		added.learnable = password != user
	}
}

func isExampleLogin(user, password string) bool {
	return isOneOf(user, "user", "username") && isOneOf(password, "password")
}
