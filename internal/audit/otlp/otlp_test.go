package otlp

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/guardrail/guardrail/internal/audit"
	"github.com/guardrail/guardrail/internal/policy"
)

func configure(endpoint string, variables ...string) (Config, error) {
	return Configure(func(name string) string {
		for _, variable := range variables {
			if value, ok := strings.CutPrefix("OTEL_EXPORTER_OTLP_"+variable, name+"="); ok {
				return value
			}
		}
		return ""
	}, endpoint)
}

func TestConfigure(t *testing.T) {
	for _, c := range []struct{ flag, variables, want string }{
		{"", "", "http://localhost:4318/v1/logs 10s map[]"},
		{
			"", "ENDPOINT=https://a.test/base/ TIMEOUT=500 PROTOCOL=http/protobuf",
			"https://a.test/base/v1/logs 500ms",
		},
		{
			"", "ENDPOINT=https://a.test LOGS_ENDPOINT=https://b.test/in HEADERS=a=1 LOGS_HEADERS=b=x%2Cy+z,c=2",
			"https://b.test/in 10s map[B:[x,y+z] C:[2]]",
		},
		{"https://c.test", "LOGS_ENDPOINT=https://b.test", "https://c.test/v1/logs "},
		{"https://c.test/v1/logs", "", "https://c.test/v1/logs "},
		{"https://c.test/acme%2Flogs", "", "https://c.test/acme%2Flogs/v1/logs "},
		{"", "ENDPOINT=hunter2:4318", "OTEL_EXPORTER_OTLP_ENDPOINT takes a URL"},
		{"", "PROTOCOL=grpc", "is not http/json"},
		{"", "HEADERS=hunter2", "takes name=value"},
		{"", "HEADERS=a=hunter2%0A", "no header may have"},
		{"", "TIMEOUT=10s", "milliseconds"},
		{"", "COMPRESSION=zstd", "gzip or none"},
		{"", "CLIENT_KEY=missing.pem", "CLIENT_CERTIFICATE and"},
	} {
		config, err := configure(c.flag, strings.Fields(c.variables)...)
		got := fmt.Sprint(config.URL, " ", config.timeout, " ", config.headers)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", c.variables, got, c.want)
		}
	}
}

// open returns an exporter for a log of two lines.
func open(t *testing.T, config Config, err error) *Exporter {
	if err != nil {
		t.Fatal(err)
	}
	l := audit.At(t.TempDir())
	record := audit.Record{Version: audit.Version, Time: time.Unix(1, 0), Verdict: audit.Pass}
	if err := l.Append(record.Append(record.Append(nil))); err != nil {
		t.Fatal(err)
	}
	e, err := Open(l, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func TestASecretInAnOlderLineIsNotSent(t *testing.T) {
	entry := audit.Entry{Line: []byte(`{"v":1,"input":{"command":"curl -su u:hunter2 h"}}`)}
	entry.Reasons = []audit.Reason{{Rule: "Bash(curl -su u:hunter2 h)"}}
	record, err := newLogRecord(&entry)
	if err != nil {
		t.Fatal(err)
	}
	body, err := encode(nil, []logRecord{record})
	if err != nil || bytes.Count(body, []byte("curl -su u:[redacted] h")) != 2 {
		t.Errorf("%v: %s", err, body)
	}
}

func TestAnEntryGivesAttributes(t *testing.T) {
	var entry audit.Entry
	facts := []policy.Fact{{Name: "branch", Value: "main"}, {Name: "made up", Value: "x"}}
	block := &audit.BlockEntry{Terms: "when branch is main", Reason: "Open a pull request.", Facts: facts}
	entry.Reasons = []audit.Reason{{Rule: "Bash(git push *)", Entry: block}}
	got := map[string]string{}
	for _, each := range entryAttributes(&entry) {
		got[each.Key] = each.Value.String
	}
	hasWords := got["guardrail.rule.terms"] == block.Terms && got["guardrail.rule.reason"] == block.Reason
	if !hasWords || got["guardrail.fact.branch"] != "main" || got["guardrail.fact.made up"] != "" {
		t.Errorf("got %v", got)
	}
}

type answer struct {
	status              int
	header, value, body string
}

// script is a collector that gives some answers, the last of them for ever.
type script struct {
	answers  []answer
	requests int
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	a := s.answers[min(s.requests, len(s.answers)-1)]
	s.requests++
	if a.status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return &http.Response{
		StatusCode: a.status,
		Status:     fmt.Sprint(a.status),
		Header:     http.Header{a.header: {a.value}},
		Body:       io.NopCloser(bytes.NewBufferString(a.body)),
	}, nil
}

func TestTheProtocolsRules(t *testing.T) {
	ok := answer{status: 200}
	for name, c := range map[string]struct {
		answers                  []answer
		requests, sent, rejected int
		waits                    time.Duration
		err                      string
	}{
		"temporary errors": {
			answers:  []answer{{}, {status: 429}, {status: 502}, {status: 503}, {status: 504}, ok},
			requests: 6,
			sent:     2,
			waits:    15 * firstPause,
		},
		"throttled": {
			answers:  []answer{{status: 429, header: "Retry-After", value: "40"}, ok},
			requests: 2,
			sent:     2,
			waits:    40 * time.Second,
		},
		"throttled by date": {
			answers:  []answer{{status: 503, header: "Retry-After", value: "Sat, 01 Jan 2000 00:00:30 GMT"}, ok},
			requests: 2,
			sent:     2,
			waits:    30 * time.Second,
		},
		"beyond RetryFor": {
			answers:  []answer{{status: 503, header: "Retry-After", value: "3600"}},
			requests: 1,
			err:      "503",
		},
		"bad request": {
			answers:  []answer{{status: 400, body: `{"message": "no"}`}},
			requests: 1,
			err:      "400: no",
		},
		"server error": {
			answers:  []answer{{status: 500}},
			requests: 1,
			err:      "500",
		},
		"redirect": {
			answers:  []answer{{status: 302, header: "Location", value: "/login"}, ok},
			requests: 1,
			err:      "302",
		},
		"web page": {
			answers:  []answer{{status: 200, header: "Content-Type", value: "text/html", body: "<p>Log in"}},
			requests: 1,
			err:      "web page",
		},
		"too large": {
			answers:  []answer{{status: 413}, ok},
			requests: 3,
			sent:     2,
		},
		"partial success": {
			answers:  []answer{{status: 200, body: `{"partialSuccess": {"rejectedLogRecords": 1}}`}},
			requests: 1,
			sent:     1,
			rejected: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				config, err := configure("http://collector.test")
				e := open(t, config, err)
				collector := &script{answers: c.answers}
				start := time.Now()
				e.client.Transport = collector
				e.RetryFor = time.Minute
				err = e.Export(t.Context())
				waited := time.Since(start)
				isExpectedError := (err == nil) == (c.err == "") && strings.Contains(fmt.Sprint(err), c.err)
				countsAgree := collector.requests == c.requests && e.Sent == c.sent && e.Rejected == c.rejected
				if !isExpectedError || !countsAgree || waited < c.waits {
					t.Errorf("%v after %d requests in %v; sent %d, rejected %d",
						err, collector.requests, waited, e.Sent, e.Rejected)
				}
				// What was not taken is still to be sent, and nothing else.
				collector.answers = []answer{ok}
				if err := e.Export(t.Context()); err != nil || e.Sent+e.Rejected != 2 {
					t.Errorf("then %v; sent %d", err, e.Sent)
				}
			})
		})
	}
}

func TestACollectorWithItsOwnAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	config, err := configure(server.URL)
	err = open(t, config, err).Export(t.Context())
	if !strings.Contains(fmt.Sprint(err), "OTEL_EXPORTER_OTLP_CERTIFICATE") {
		t.Errorf("without the certificate: %v", err)
	}
	file := filepath.Join(t.TempDir(), "authority.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(file, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	config, err = configure(server.URL, "CERTIFICATE="+file)
	e := open(t, config, err)
	if err := e.Export(t.Context()); err != nil || e.Sent != 2 {
		t.Errorf("with it, %d lines are sent", e.Sent)
	}
}
