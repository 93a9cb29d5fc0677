package verbs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/base/textfile"
	"mcpg/target/log/recording"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

const bearerVariable = "MCPG_INSPECTOR_BEARER"

// targetFlags are the flags of every verb that opens a target.
type targetFlags struct {
	set *pflag.FlagSet

	bearer, caCert, cwd, version string
	clientCert, clientKey        string
	wait                         time.Duration
	headers, env                 []string
	timeoutMs, maxTimeMs         int

	samplingStub, elicitStub, logLevel string
	roots, meta, without               []string

	wire, stderr  bool
	record        string
	matching      replay.Options
	maxFrameBytes int
	redaction     recording.Redaction
}

func addTargetFlags(cmd *cobra.Command) *targetFlags {
	set := cmd.Flags()
	set.SortFlags = false
	f := &targetFlags{set: set}
	set.StringVar(&f.record, "record", "", "write a recording to `FILE`")
	set.BoolVar(&f.wire, "wire", false, "show the frames on stderr, redacted")
	set.BoolVar(&f.stderr, "stderr", false, "stdio: pass the server's stderr on, redacted")
	set.StringVar(&f.bearer, "bearer", "", "HTTP: send this `TOKEN` (default $"+bearerVariable+")")
	addRepeatedFlag(set, &f.headers, "header", "HTTP: send a header, as `NAME=VALUE` or 'Name: value'")
	set.StringVar(&f.caCert, "ca-cert", "", "HTTP: also trust the PEM certificates in `FILE`")
	set.StringVar(&f.clientCert, "tls-client-cert", "", "HTTP: show the PEM certificate in `FILE`, for mutual TLS")
	set.StringVar(&f.clientKey, "tls-client-key", "", "HTTP: the PEM `FILE` of that certificate's key (default: the same file)")
	set.DurationVar(&f.wait, "wait", 0, "HTTP: keep trying for up to `DURATION`, such as 30s, until the server answers")
	addRepeatedFlag(set, &f.env, "env", "stdio: set a variable, as `NAME=VALUE`")
	set.StringVar(&f.cwd, "cwd", "", "stdio: start the server in `DIR`")
	set.StringVar(&f.version, "protocol-version", "auto", "speak revision `V`: auto, "+strings.Join(wire.Revisions, ", "))
	set.IntVar(&f.timeoutMs, "timeout-ms", session.DefaultTimeoutMs, "give up after `N` ms without an answer or progress")
	set.IntVar(&f.maxTimeMs, "max-time-ms", 0, "end a call after `N` ms, whatever its progress")
	addRepeatedFlag(set, &f.meta, "meta", "add to every request's _meta, as `KEY=VALUE` or KEY:=JSON")
	set.StringSliceVar(&f.without, "without", nil, "do not offer this `CAPABILITY`: "+strings.Join(session.OptionalCapabilities, ", "))
	set.StringVar(&f.samplingStub, "sampling-stub", "", "answer sampling requests with `TEXT`")
	set.StringVar(&f.elicitStub, "elicit-stub", "", "answer elicitations with this `JSON` or @FILE")
	addRepeatedFlag(set, &f.roots, "root", "offer a root, as `NAME=URI`")
	set.StringVar(&f.logLevel, "log-level", "debug", "ask for the server's logs from this `LEVEL` up, or off")
	addMatchFlags(cmd, &f.matching)
	set.IntVar(&f.maxFrameBytes, "max-frame-bytes", wire.DefaultMaxFrameBytes, "refuse a frame of more than `N` bytes")
	addRedactionFlags(set, &f.redaction)
	completeFlag(cmd, "protocol-version", append([]string{"auto"}, wire.Revisions...)...)
	completeFlag(cmd, "without", session.OptionalCapabilities...)
	completeFlag(cmd, "log-level", append([]string{"off"}, wire.LogLevels...)...)
	return f
}

func addMatchFlags(cmd *cobra.Command, matching *replay.Options) {
	cmd.Flags().StringVar((*string)(&matching.Match), "match", string(replay.MatchExact), "replay: match calls by `MODE`: exact, or name to ignore arguments")
	completeFlag(cmd, "match", string(replay.MatchExact), string(replay.MatchName))
	// rerun has an --ignore of its own, for the results that it compares.
	if cmd.Flags().Lookup("ignore") == nil {
		addRepeatedFlag(cmd.Flags(), &matching.Ignore, "ignore", "replay: leave the argument at `PATH` out of the match; * is any one key, ** any number")
	}
}

func addRedactionFlags(set *pflag.FlagSet, redaction *recording.Redaction) {
	addRepeatedFlag(set, &redaction.Keys, "redact-key", "also mask values under this `NAME`")
	addRepeatedFlag(set, &redaction.Patterns, "redact-pattern", "also mask text that matches this `REGEXP`")
}

// apply lays the flags over a target's own settings.
func (f *targetFlags) apply(spec target.Spec) (target.Spec, error) {
	spec.Bearer = cmp.Or(spec.Bearer, os.Getenv(bearerVariable))
	return f.lay(spec, false)
}

// tune is apply without credentials, variables or folder, which were meant for one server only.
func (f *targetFlags) tune(spec target.Spec) (target.Spec, error) { return f.lay(spec, true) }

func (f *targetFlags) lay(spec target.Spec, generalOnly bool) (target.Spec, error) {
	settings, err := f.settings()
	if generalOnly {
		settings = settings.General()
	}
	spec = spec.With(settings)
	if err != nil || spec.Unusable != nil {
		return spec, err
	}
	return spec, spec.Validate()
}

// settings returns what the flags that were given say of a target.
func (f *targetFlags) settings() (target.Spec, error) {
	if f.timeoutMs <= 0 || f.maxFrameBytes <= 0 {
		return target.Spec{}, errors.New("--timeout-ms and --max-frame-bytes must be above 0")
	}
	headers, headerErr := pairs("--header", f.headers, "=:")
	env, envErr := pairs("--env", f.env, "=")
	settings := target.Spec{
		Bearer: f.bearer, Headers: headers, Env: env, Cwd: f.cwd,
		CACert: f.caCert, TLSClientCert: f.clientCert, TLSClientKey: f.clientKey, WaitMs: f.wait.Milliseconds(),
	}
	if f.set.Changed("protocol-version") {
		settings.ProtocolVersion = f.version
	}
	if f.set.Changed("timeout-ms") {
		settings.TimeoutMs = f.timeoutMs
	}
	return settings, cmp.Or(headerErr, envErr)
}

// pairs cuts each word at its first separator. An error does not quote the
// word, which may be a credential that lost its name.
func pairs(flag string, words []string, separators string) (map[string]string, error) {
	found := map[string]string{}
	for _, word := range words {
		at := strings.IndexAny(word, separators)
		if at <= 0 {
			return nil, fmt.Errorf("%s takes NAME=VALUE", flag)
		}
		found[strings.TrimSpace(word[:at])] = word[at+1:]
	}
	return found, nil
}

// options returns the session options that the flags ask for.
func (a *app) options(f *targetFlags) (session.Options, error) {
	options := session.Options{
		Matching: f.matching, MaxFrameBytes: f.maxFrameBytes, Redaction: f.redaction, Record: f.record,
		Without: f.without, MaxTime: time.Duration(min(f.maxTimeMs, math.MaxInt32)) * time.Millisecond,
		OnWarning: a.console.warn,
	}
	if f.set.Changed("max-time-ms") && f.maxTimeMs <= 0 {
		return options, errors.New("--max-time-ms must be above 0")
	}
	if f.logLevel != "off" {
		options.LogLevel = f.logLevel
	}
	if f.wire {
		options.OnWire = a.console.frame
	} else if f.stderr {
		options.OnWire = a.console.serverStderr
	}
	if f.set.Changed("sampling-stub") {
		options.Stubs.Sampling = &f.samplingStub
	}
	for _, word := range f.roots {
		root, err := parseRoot(word)
		if err != nil {
			return options, err
		}
		options.Stubs.Roots = append(options.Stubs.Roots, root)
	}
	var err error
	options.Meta, err = parseMeta(f.meta)
	if err != nil {
		return options, err
	}
	options.Stubs.Elicitation, err = a.objectFlag("--elicit-stub", f.elicitStub)
	return options, err
}

// parseMeta reads KEY=VALUE as a string and KEY:=JSON as that JSON. A key is taken whole, as _meta's often have dots.
func parseMeta(words []string) (wire.JSON, error) {
	var meta wire.JSON
	for _, word := range words {
		key, text, found := strings.Cut(word, "=")
		key, isJSON := strings.CutSuffix(key, ":")
		if !found || key == "" || !utf8.ValidString(word) {
			return "", errors.New("--meta takes KEY=VALUE or KEY:=JSON, in UTF-8")
		}
		value := wire.Quote(text)
		if isJSON {
			parsed, err := wire.ParseJSON(text)
			if err != nil {
				return "", fmt.Errorf("--meta %s: %w", key, err)
			}
			value = parsed.Compact()
		}
		meta = meta.With(key, value)
	}
	return meta, nil
}

// parseRoot reads NAME=URI. The name may be left out, and a path stands for its file: URI.
func parseRoot(word string) (session.Root, error) {
	name, place, named := strings.Cut(word, "=")
	if !named || strings.Contains(name, "/") {
		name, place = "", word
	}
	if place == "" {
		return session.Root{}, errors.New("--root takes NAME=URI")
	}
	return session.RootAt(name, place)
}

// jsonFlag reads a flag's value as JSON, @FILE or @- for stdin. An empty value is absent.
func (a *app) jsonFlag(flag, value string) (wire.JSON, error) {
	if value == "" {
		return "", nil
	}
	text := value
	if path, ok := strings.CutPrefix(value, "@"); ok {
		flag += " " + value
		var err error
		text, err = a.readText(path)
		if err != nil {
			return "", err
		}
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("%s is not UTF-8; save it as that", flag)
	}
	parsed, err := wire.ParseJSON(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", flag, err)
	}
	return parsed.Compact(), nil
}

func (a *app) objectFlag(flag, value string) (wire.JSON, error) {
	parsed, err := a.jsonFlag(flag, value)
	if err == nil && parsed != "" && !parsed.IsObject() {
		err = fmt.Errorf(`%s takes a JSON object, such as '{"name":"value"}'`, flag)
	}
	return parsed, err
}

func (a *app) readText(path string) (string, error) {
	if path != "-" {
		return textfile.Read(path)
	}
	return textfile.ReadAll("stdin", a.In)
}
