package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// OpenTelemetry's defaults.
const (
	defaultEndpoint = "http://localhost:4318"
	defaultTimeout  = 10 * time.Second
	tracesPath      = "/v1/traces"
)

// variable is an OTEL_EXPORTER_OTLP_* setting. Its value is empty if it is not set.
type variable struct{ name, value string }

// lookUp reads a setting. Its variant for traces wins over the one for all signals.
func lookUp(setting string) variable {
	name := "OTEL_EXPORTER_OTLP_TRACES_" + setting
	if strings.TrimSpace(os.Getenv(name)) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return variable{name, strings.TrimSpace(os.Getenv(name))}
}

// pairsIn reads a variable of the form NAME=VALUE,NAME=VALUE, whose values are percent-encoded.
func pairsIn(variable string) map[string]string {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(os.Getenv(variable), ",") {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			continue
		}
		decoded, err := url.PathUnescape(value)
		if err == nil {
			value = decoded
		}
		pairs[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return pairs
}

// newCollector reads the standard settings. endpoint is that of the command line, if it has one.
// As in OpenTelemetry's SDKs, a value that is not understood gets a notice, and the default is used.
func newCollector(endpoint string, notice func(string)) (*collector, error) {
	c := &collector{}
	if err := c.readAddress(endpoint); err != nil {
		return nil, err
	}
	if err := c.readHeaders(); err != nil {
		return nil, err
	}

	protocol := lookUp("PROTOCOL")
	switch strings.ToLower(protocol.value) {
	case "", "http/json":
	case "http/protobuf":
		c.protobuf = true
	default:
		problem := fmt.Sprintf("%s is %q, and mcpg speaks only http/protobuf and http/json", protocol.name, protocol.value)
		if endpoint == "" {
			// The endpoint in the environment is a port for that other protocol.
			return nil, errors.New(problem + "; give the collector's HTTP port, usually 4318, with --otlp-endpoint")
		}
		notice(problem + "; spans are sent as http/json")
	}

	compression := lookUp("COMPRESSION")
	switch strings.ToLower(compression.value) {
	case "", "none":
	case "gzip":
		c.gzip = true
	default:
		notice(fmt.Sprintf("%s takes gzip or none, not %q; spans are not compressed", compression.name, compression.value))
	}

	tlsConfig, err := readCertificates()
	if err != nil {
		return nil, err
	}
	c.client = &http.Client{
		Timeout:   readTimeout(notice),
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true},
		// A redirect would carry the headers, which are often credentials, to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

func (c *collector) readAddress(endpoint string) error {
	source := variable{"--otlp-endpoint", endpoint}
	if endpoint == "" {
		source = lookUp("ENDPOINT")
	}
	address, err := url.Parse(cmp.Or(source.value, defaultEndpoint))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return fmt.Errorf("%s takes the URL of a collector's OTLP/HTTP port, such as %s", source.name, defaultEndpoint)
	}
	asGiven := address.String()
	asBase := address.JoinPath(tracesPath).String()
	switch {
	case source.name == "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT":
		c.url = asGiven
	case source.name == "OTEL_EXPORTER_OTLP_ENDPOINT", strings.Trim(address.Path, "/") == "":
		c.url = asBase
	case strings.HasSuffix(address.Path, tracesPath+"/"):
		address.Path = strings.TrimSuffix(address.Path, "/")
		c.url = address.String()
	case strings.HasSuffix(address.Path, tracesPath):
		c.url = asGiven
	default:
		c.url = asGiven
		c.urlIfNotFound = asBase
	}
	return nil
}

func (c *collector) readHeaders() error {
	c.header = http.Header{}
	for _, variable := range []string{"OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS"} {
		for name, value := range pairsIn(variable) {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("%s holds a header that is not valid; it takes NAME=VALUE,NAME=VALUE", variable)
			}
			c.header.Set(name, value)
		}
	}
	return nil
}

// readTimeout returns the time that one request may take. Zero is no limit.
func readTimeout(notice func(string)) time.Duration {
	timeout := lookUp("TIMEOUT")
	if timeout.value == "" {
		return defaultTimeout
	}
	milliseconds, err := strconv.ParseUint(timeout.value, 10, 31)
	if err != nil {
		notice(fmt.Sprintf("%s takes a number of milliseconds, not %q; the timeout is %s", timeout.name, timeout.value, defaultTimeout))
		return defaultTimeout
	}
	return time.Duration(milliseconds) * time.Millisecond
}

func readCertificates() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	authority := lookUp("CERTIFICATE")
	if authority.value != "" {
		pem, err := os.ReadFile(authority.value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", authority.name, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s: %s holds no PEM certificate", authority.name, authority.value)
		}
	}
	certificate := lookUp("CLIENT_CERTIFICATE")
	key := lookUp("CLIENT_KEY")
	if certificate.value == "" && key.value == "" {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(certificate.value, key.value)
	if err != nil {
		return nil, fmt.Errorf("%s and %s must name a PEM certificate and its key: %w", certificate.name, key.name, err)
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}
