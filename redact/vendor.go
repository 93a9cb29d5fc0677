package redact

import "strings"

// A tokenFormat describes the tokens of a vendor that marks them with a prefix.
type tokenFormat struct {
	kind      string
	prefixes  []string
	body      class // of what follows the prefix
	minLength int   // of what follows the prefix
}

// tokenFormats is tried in order, so a prefix comes before any shorter one that it starts with.
var tokenFormats = [...]tokenFormat{
	{"github-token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, alnum, 20},
	{"github-token", []string{"github_pat_"}, alnum | underscore, 22},
	{"gitlab-token", []string{"glpat-", "gldt-", "glrt-", "glptt-", "gloas-"}, nameChar, 20},
	{"anthropic-key", []string{"sk-ant-"}, base64URL, 20},
	{"openai-key", []string{"sk-"}, base64URL, 20},
	{"slack-token", []string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"}, alnum | hyphen, 10},
	{"stripe-key", []string{"sk_live_", "sk_test_", "rk_live_", "rk_test_"}, alnum | underscore, 10},
	{"webhook-secret", []string{"whsec_"}, base64Std | equals, 24},
	{"google-secret", []string{"GOCSPX-"}, base64URL, 20},
	{"google-token", []string{"ya29."}, nameChar, 30},
	{"google-token", []string{"1//0"}, base64URL, 40},
	{kindGoogleKey, []string{"AIza"}, base64URL, 35},
	{kindAWSKey, []string{"AKIA", "ASIA"}, upper | digit, 16},
	{"npm-token", []string{"npm_"}, alnum, 36},
	{"pypi-token", []string{"pypi-"}, base64URL, 50},
	{"huggingface-token", []string{"hf_"}, alnum, 30},
	{"groq-key", []string{"gsk_"}, alnum, 40},
	{kindAPIKey, []string{"xai-", "pplx-", "tvly-"}, base64URL, 32},
	{"replicate-token", []string{"r8_"}, alnum, 36},
	{"notion-token", []string{"ntn_"}, alnum, 40},
	{"notion-token", []string{"secret_"}, alnum, 43},
	{"linear-key", []string{"lin_"}, alnum | underscore, 40},
	{"shopify-token", []string{"shpat_", "shpss_", "shpca_"}, alnum, 32},
	{"digitalocean-token", []string{"dop_", "doo_"}, alnum | underscore, 64},
	{"docker-token", []string{"dckr_"}, base64URL, 28},
	{"supabase-token", []string{"sbp_"}, alnum, 40},
	{"supabase-token", []string{"sb_secret_"}, base64URL, 23},
	{"figma-token", []string{"figd_"}, base64URL, 38},
	{"grafana-token", []string{"glsa_", "glc_"}, base64Std | underscore | equals, 32},
	{kindPrivateKey, []string{"AGE-SECRET-KEY-1"}, upper | digit | hyphen, 58},
	{"postman-key", []string{"PMAK-"}, base64URL, 59},
	{"square-token", []string{"sq0atp-", "sq0csp-"}, base64URL, 22},
	{"sendgrid-key", []string{"SG."}, nameChar, 60},
	{"vault-token", []string{"hvs.", "hvb."}, base64URL, 24},
	{"sentry-token", []string{"sntrys_", "sntryu_"}, base64Std | underscore | equals, 40},
	{"atlassian-token", []string{"ATATT3x"}, base64URL | equals, 100},
	{"databricks-token", []string{"dapi"}, lower | digit, 32},
	{kindTelegramToken, []string{":AA"}, base64URL, 32},
}

// Kinds whose format has a rule that the table cannot hold.
const (
	kindAWSKey        = "aws-access-key"
	kindGoogleKey     = "google-api-key"
	kindTelegramToken = "telegram-token"
)

// vendorToken finds a token whose prefix is the cue at start.
func (s *scanner) vendorToken(text string, start int, c cue) int {
	if !strings.HasPrefix(text[start:], c.text) {
		return start
	}
	format := c.format
	tokenStart, ok := format.tokenStart(text, start, c.text)
	if !ok {
		return start
	}
	bodyStart := start + len(c.text)
	end := skip(text, bodyStart, format.body)
	body := strings.TrimRight(text[bodyStart:end], ".")
	if len(body) < format.minLength {
		return start
	}
	if format.accepts(body, at(text, end)) {
		s.add(text, tokenStart, bodyStart+len(body), format.kind)
	}
	return end
}

// tokenStart returns where a token starts whose prefix is at i. It fails if the
// prefix is only a part of some longer word.
func (f *tokenFormat) tokenStart(text string, i int, prefix string) (start int, ok bool) {
	if f.kind == kindTelegramToken {
		const shortestBotID, longestBotID = 8, 12
		start = skipBack(text, i, digit, longestBotID)
		return start, i-start >= shortestBotID
	}
	before := at(text, i-1)
	occursInBase64 := consistsOf(prefix, base64Std)
	if occursInBase64 && f.kind != kindAWSKey && f.kind != kindGoogleKey {
		return i, !base64Std.has(before)
	}
	if occursInBase64 && plusOrSlash.has(before) {
		return i, false
	}
	return i, !base64URL.has(before)
}

// accepts judges a body that is long enough. next is the byte after it.
func (f *tokenFormat) accepts(body string, next byte) bool {
	switch {
	case isPlaceholder(body):
		return false
	case f.kind == kindAWSKey || f.kind == kindGoogleKey:
		return len(body) == f.minLength && !base64URL.has(next) && next != '+'
	case f.body == alnum:
		return true
	}
	// Words after a short prefix are a name, like sk-learn-compatible-estimators.
	return hasGeneratedPart(body)
}

// hasGeneratedPart reports whether body has a stretch that is no word or year.
func hasGeneratedPart(body string) bool {
	for start := 0; start < len(body); {
		end := skip(body, start, alnum)
		part := body[start:end]
		if len(part) >= 20 || len(part) >= 8 && !isPlainWord(part) {
			return strings.Trim(part, "xX") != ""
		}
		start = end + 1
	}
	return hasRandomRun(body, 6)
}
