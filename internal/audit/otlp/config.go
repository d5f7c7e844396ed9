// Package otlp sends the audit log to an OpenTelemetry collector, as OTLP/HTTP in JSON.
package otlp

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Config says where logs go, and how.
type Config struct {
	URL *url.URL

	headers  http.Header
	resource []pair
	timeout  time.Duration
	gzip     bool
	tls      *tls.Config
}

type pair struct{ key, value string }

// environment looks up the exporter's variables, of which the one for logs wins.
type environment func(string) string

func (getenv environment) get(setting string) (name, value string) {
	name = "OTEL_EXPORTER_OTLP_LOGS_" + setting
	if getenv(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return name, strings.TrimSpace(getenv(name))
}

// Configure reads the standard OTEL_ variables. An endpoint that is given replaces
// OTEL_EXPORTER_OTLP_ENDPOINT. No error quotes a value, which could be a credential.
func Configure(getenv func(string) string, endpoint string) (c Config, err error) {
	env := environment(getenv)
	c.URL, err = env.url(endpoint)
	if err != nil {
		return c, err
	}
	if err := env.checkProtocol(); err != nil {
		return c, err
	}
	c.timeout, err = env.timeout()
	if err != nil {
		return c, err
	}
	c.gzip, err = env.gzip()
	if err != nil {
		return c, err
	}
	c.headers, err = env.headers()
	if err != nil {
		return c, err
	}
	c.resource, err = env.resource()
	if err != nil {
		return c, err
	}
	c.tls, err = env.tls()
	return c, err
}

func (getenv environment) url(endpoint string) (*url.URL, error) {
	const logsPath = "/v1/logs"
	name, text := getenv.get("ENDPOINT")
	if endpoint != "" {
		name = "--endpoint"
		text = endpoint
	}
	target, err := url.Parse(cmp.Or(text, "http://localhost:4318"))
	isWebURL := err == nil && target.Host != "" && (target.Scheme == "http" || target.Scheme == "https")
	if !isWebURL {
		return nil, fmt.Errorf("%s takes a URL such as https://collector.example.com:4318", name)
	}
	isOnlyForLogs := name == "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT"
	flagHasLogsPath := endpoint != "" && strings.HasSuffix(target.Path, logsPath)
	if !isOnlyForLogs && !flagHasLogsPath {
		target = target.JoinPath(logsPath) // It keeps an escape such as %2F.
	}
	return target, nil
}

// checkProtocol accepts a fleet's http/protobuf, since a collector's HTTP port takes both encodings.
func (getenv environment) checkProtocol() error {
	name, protocol := getenv.get("PROTOCOL")
	if protocol == "" || strings.HasPrefix(protocol, "http/") {
		return nil
	}
	const hint = "set OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=http/json and name the collector's HTTP port"
	return fmt.Errorf("%s is not http/json, which guardrail sends; %s", name, hint)
}

func (getenv environment) timeout() (time.Duration, error) {
	name, text := getenv.get("TIMEOUT")
	milliseconds, err := strconv.ParseUint(cmp.Or(text, "10000"), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s takes a number of milliseconds", name)
	}
	return time.Duration(milliseconds) * time.Millisecond, nil
}

func (getenv environment) gzip() (bool, error) {
	name, text := getenv.get("COMPRESSION")
	switch strings.ToLower(text) {
	case "gzip":
		return true, nil
	case "", "none":
		return false, nil
	}
	return false, fmt.Errorf("%s takes gzip or none", name)
}

func (getenv environment) resource() ([]pair, error) {
	const name = "OTEL_RESOURCE_ATTRIBUTES"
	pairs, err := parsePairs(name, getenv(name))
	if err != nil {
		return nil, err
	}
	if service := getenv("OTEL_SERVICE_NAME"); service != "" {
		pairs = append(pairs, pair{key: "service.name", value: service})
	}
	return pairs, nil
}

func (getenv environment) headers() (http.Header, error) {
	name, text := getenv.get("HEADERS")
	pairs, err := parsePairs(name, text)
	headers := http.Header{}
	for _, header := range pairs {
		if strings.ContainsFunc(header.key+header.value, unicode.IsControl) || strings.ContainsAny(header.key, " :") {
			return nil, fmt.Errorf("%s holds a character that no header may have", name)
		}
		headers.Set(header.key, header.value)
	}
	return headers, err
}

func parsePairs(name, list string) (pairs []pair, err error) {
	for entry := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		key, encoded, ok := strings.Cut(entry, "=")
		value, err := url.PathUnescape(strings.TrimSpace(encoded))
		key = strings.TrimSpace(key)
		if !ok || key == "" || err != nil {
			return nil, fmt.Errorf("%s takes name=value,name=value with the values percent-encoded", name)
		}
		pairs = append(pairs, pair{key: key, value: value})
	}
	return pairs, nil
}

func (getenv environment) tls() (*tls.Config, error) {
	config := &tls.Config{}
	if name, file := getenv.get("CERTIFICATE"); file != "" {
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s: %s holds no PEM certificate", name, file)
		}
	}
	name, certificate := getenv.get("CLIENT_CERTIFICATE")
	keyName, key := getenv.get("CLIENT_KEY")
	if certificate != "" || key != "" {
		identity, err := tls.LoadX509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", name, keyName, err)
		}
		config.Certificates = []tls.Certificate{identity}
	}
	return config, nil
}
