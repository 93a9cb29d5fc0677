package redact

import "strings"

// urlCredentials finds the credentials in the URL whose authority begins at start.
func (s *scanner) urlCredentials(text string, start int) int {
	s.urlPassword(text, start)
	s.webhook(text, start)
	return start
}

// urlPassword finds the password in the authority that begins at start.
func (s *scanner) urlPassword(text string, start int) {
	end := start
	for end < len(text) && !space.has(text[end]) && strings.IndexByte(`/?"<>\`, text[end]) < 0 {
		end++
	}
	s.userInfo(text, start, start+max(0, strings.LastIndexByte(text[start:end], '@')))
}

// webhook finds the last part of a URL that lets anyone post to a channel.
func (s *scanner) webhook(text string, start int) {
	for _, prefix := range [...]string{"hooks.slack.com/", "discord.com/api/webhooks/"} {
		if strings.HasPrefix(text[start:], prefix) {
			end := skip(text, start+len(prefix), base64URL|plusOrSlash)
			last := skipBack(text, end, base64URL, end)
			if end-last >= 20 && !isPlaceholder(text[last:end]) {
				s.add(text, last, end, "webhook-secret")
			}
		}
	}
}

// userInfo finds the credential in text[start:end], which is user:password or a token.
func (s *scanner) userInfo(text string, start, end int) {
	userinfo := text[start:end]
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
		added.learnable = password != user && isDistinctive(added.value)
	}
}

func isExampleLogin(user, password string) bool {
	isExampleUser := isOneOf(strings.TrimPrefix(user, "["), "user", "username", "foo", "myuser", "name", "login")
	return isExampleUser && isOneOf(password, "password", "pass", "passwd", "pwd", "pw", "bar", "mypassword") || isTemplate(password)
}
