package redact

import "strings"

// vendorToken matches a token at the '_', '-' or '.' that ends its first word.
func vendorToken(text string, i int) (span, string) {
	const longestFirstWord = len("sntrys")
	start := skipBack(text, i, alnum, longestFirstWord)
	if base64URL.has(at(text, start-1)) {
		return span{}, ""
	}
	format := vendorFormat(text[start:i+1], text[i+1:])
	if format.kind == "" {
		return span{}, ""
	}
	end := skip(text, i+1, format.body)
	end = skipBack(text, end, dot, end-i-1)
	body := text[i+1 : end]
	if len(body) < format.minLength {
		return span{}, ""
	}
	// Words after a short prefix are a name, like sk-learn-compatible-estimators.
	if format.body != alnum && !hasGeneratedPart(body) || isPlaceholder(body) {
		return span{start, end}, ""
	}
	return span{start, end}, format.kind
}

// A tokenFormat describes what follows a vendor's prefix.
type tokenFormat struct {
	kind      string
	body      class
	minLength int
}

func vendorFormat(prefix, rest string) tokenFormat {
	follows := func(word string) bool { return strings.HasPrefix(rest, word) }
	switch prefix {
	case "ghp_", "gho_", "ghu_", "ghs_", "ghr_":
		return tokenFormat{"github-token", alnum, 20}
	case "github_":
		if follows("pat_") {
			return tokenFormat{"github-token", alnum | underscore, 26}
		}
	case "glpat-", "gldt-", "glrt-", "glptt-", "gloas-":
		return tokenFormat{"gitlab-token", nameChar, 20}
	case "sk-":
		if follows("ant-") {
			return tokenFormat{"anthropic-key", base64URL, 24}
		}
		return tokenFormat{"openai-key", base64URL, 20}
	case "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-":
		return tokenFormat{"slack-token", alnum | hyphen, 10}
	case "sk_", "rk_":
		if follows("live_") || follows("test_") {
			return tokenFormat{"stripe-key", alnum | underscore, 15}
		}
	case "whsec_":
		return tokenFormat{"webhook-secret", base64Std | equals, 24}
	case "GOCSPX-":
		return tokenFormat{"google-secret", base64URL, 20}
	case "npm_":
		return tokenFormat{"npm-token", alnum, 36}
	case "pypi-":
		return tokenFormat{"pypi-token", base64URL, 50}
	case "hf_":
		return tokenFormat{"huggingface-token", alnum, 30}
	case "gsk_":
		return tokenFormat{"groq-key", alnum, 40}
	case "xai-", "pplx-", "tvly-":
		return tokenFormat{kindAPIKey, base64URL, 32}
	case "r8_":
		return tokenFormat{"replicate-token", alnum, 36}
	case "ntn_":
		return tokenFormat{"notion-token", alnum, 40}
	case "lin_":
		return tokenFormat{"linear-key", alnum | underscore, 40}
	case "shpat_", "shpss_", "shpca_":
		return tokenFormat{"shopify-token", alnum, 32}
	case "dop_", "doo_":
		return tokenFormat{"digitalocean-token", alnum | underscore, 64}
	case "dckr_":
		return tokenFormat{"docker-token", base64URL, 28}
	case "sbp_":
		return tokenFormat{"supabase-token", alnum, 40}
	case "sb_":
		if follows("secret_") {
			return tokenFormat{"supabase-token", base64URL, 30}
		}
	case "secret_":
		return tokenFormat{"notion-token", alnum, 43}
	case "figd_":
		return tokenFormat{"figma-token", base64URL, 38}
	case "glsa_", "glc_":
		return tokenFormat{"grafana-token", base64Std | underscore | equals, 32}
	case "AGE-":
		if follows("SECRET-KEY-1") {
			return tokenFormat{"private-key", upper | digit | hyphen, 70}
		}
	case "PMAK-":
		return tokenFormat{"postman-key", base64URL, 59}
	case "sq0atp-", "sq0csp-":
		return tokenFormat{"square-token", base64URL, 22}
	case "ya29.":
		return tokenFormat{"google-token", nameChar, 30}
	case "SG.":
		return tokenFormat{"sendgrid-key", nameChar, 60}
	case "hvs.", "hvb.":
		return tokenFormat{"vault-token", base64URL, 24}
	case "sntrys_", "sntryu_":
		return tokenFormat{"sentry-token", base64Std | underscore | equals, 40}
	}
	return tokenFormat{}
}

// hasGeneratedPart reports whether body has a stretch that is no word or year.
func hasGeneratedPart(body string) bool {
	for start := 0; start < len(body); {
		end := skip(body, start, alnum)
		if part := body[start:end]; len(part) >= 20 || len(part) >= 8 && !isPlainWord(part) {
			return strings.Trim(part, "xX") != ""
		}
		start = end + 1
	}
	return hasRandomRun(body, 6)
}
