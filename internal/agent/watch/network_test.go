//go:build linux && (amd64 || arm64)

package watch_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// server notes the hosts that it is asked for.
type server struct {
	*httptest.Server
	mutex sync.Mutex
	hosts []string
}

func (s *server) note(host string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.hosts = append(s.hosts, host)
}

func (s *server) hasSeen(host string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return strings.Contains(strings.ToLower(strings.Join(s.hosts, " ")), host)
}

func newServer(t *testing.T, address string, withTLS bool) *server {
	listener, err := net.Listen("tcp", net.JoinHostPort(address, "0"))
	if err != nil {
		t.Skip("needs a loopback address: ", err)
	}
	s := &server{}
	handle := func(_ http.ResponseWriter, r *http.Request) { s.note(r.Host) }
	s.Server = &httptest.Server{
		Listener: listener,
		Config:   &http.Server{Handler: http.HandlerFunc(handle), ErrorLog: log.New(io.Discard, "", 0)},
		TLS: &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			s.note(hello.ServerName)
			return nil, nil
		}},
	}
	if withTLS {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s
}

const domainRule = "WebFetch(domain:blocked.test)"

// Each client is pointed at a server of the test's own, whatever name it asks for.
func TestDomainRulesHold(t *testing.T) {
	t.Parallel()
	const curl = `echo url = $scheme://$name/ | curl -sk --connect-to "::$address" -K -`
	const node = `node -e 'const {scheme, name, ip, port} = process.env
		require(scheme).get({host: ip, port, servername: name, headers: {host: name}, rejectUnauthorized: false},
			reply => reply.destroy())'`
	for _, c := range []struct{ name, needs, scheme, script string }{
		{"curl", "curl", "http", curl},
		{"curl with TLS", "curl", "https", curl},
		{"a proxy", "curl", "http", "echo url = http://$name/ | curl -s -x $address -K -"},
		{"a tunnel", "curl", "http", "echo url = https://$name/ | curl -s -x $address -K - || true"},
		{"Node", "node", "http", node},
		{"Node with TLS", "node", "https", node},
		{"Go with TLS", "", "https", "probe tls $address $name || true"},
		{"in pieces", "", "http", `probe send tcp $address GE 'T / HTTP/1.1\r\nHo' "st: ${name^^}." '\r\n\r\n'`},
	} {
		for _, ip := range []string{"127.0.0.1", "::1"} {
			t.Run(c.name+" "+ip, func(t *testing.T) {
				s := newSite(t, usualPolicy, strings.Fields(c.needs)...)
				peer := newServer(t, ip, c.scheme == "https")
				address := peer.Listener.Addr().(*net.TCPAddr)
				ask := func(name string) result {
					const setUp = "export scheme=%s name=%s address=%s ip=%s port=%d\n"
					return s.watched(fmt.Sprintf(setUp, c.scheme, name, address, ip, address.Port) + c.script)
				}
				s.stoppedBy(ask("blocked.test"), domainRule)
				s.passes(ask("open.test"))
				s.await("the request that passes", func() bool { return peer.hasSeen("open.test") })
				if peer.hasSeen("blocked.test") {
					t.Error("the server has been asked for the denied host")
				}
			})
		}
	}
}

func TestAnAddressAndAnAllowListHold(t *testing.T) {
	s := newSite(t, `{"permissions": {"deny": ["WebFetch(domain:127.0.0.2)"]},
		"guardrail": {"deny": [{"rule": "WebFetch(domain:*)", "except": "WebFetch(domain:*.corp.test)"}]}}`)
	get := func(peer *server, host string) result {
		const script = `probe send tcp %s 'GET / HTTP/1.1\r\nHost: %s\r\n\r\n'`
		return s.watched(fmt.Sprintf(script, peer.Listener.Addr(), host))
	}
	peer := newServer(t, "127.0.0.1", false)
	s.stoppedBy(get(peer, "other.test"), "WebFetch(domain:*)")
	s.passes(get(peer, "localhost:80"))
	s.passes(get(peer, "git.corp.test"))
	s.await("the request that passes", func() bool { return peer.hasSeen("git.corp.test") })
	denied := newServer(t, "127.0.0.2", false)
	s.stoppedBy(get(denied, "git.corp.test"), "WebFetch(domain:127.0.0.2)")
	if peer.hasSeen("other.test") || denied.hasSeen("test") {
		t.Error("a denied request has arrived")
	}
}

// A name server's port is open to a test only in a network of its own, which has no other server.
func TestALookUpIsRefused(t *testing.T) {
	s := newSite(t, usualPolicy, "getent")
	s.write("../resolv.conf", "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n")
	const jail = `bwrap --dev-bind / / --unshare-user --unshare-net ` +
		`--ro-bind ../resolv.conf "$(realpath /etc/resolv.conf)" `
	if !s.holds(jail + "true") {
		t.Skip("needs bubblewrap, and user namespaces")
	}
	s.write("../script.sh", "read -r name; getent ahosts $name")
	s.stoppedBy(s.run("bash", "-c", "echo blocked.test | "+jail+"guardrail run -- sh ../script.sh"), domainRule)
	if r := s.run("bash", "-c", "echo open.test | "+jail+"guardrail run -- sh ../script.sh"); r.stderr != "" {
		t.Error(r)
	}
}

func TestServersAndClosedPortsBehaveAsUsual(t *testing.T) {
	s := newSite(t, usualPolicy, "node")
	command, lines := s.startReading("guardrail", "run", "--", "node", "-e", `
		const server = http.createServer((_, reply) => { reply.end("hello"); server.close() })
		server.listen(0, "127.0.0.1", () => console.log("127.0.0.1:" + server.address().port))`)
	lines.Scan()
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	reply, err := client.Get("http://" + lines.Text())
	must(err)
	defer reply.Body.Close()
	if body, _ := io.ReadAll(reply.Body); string(body) != "hello" {
		t.Errorf("the server answers %q", body)
	}
	must(command.Wait())
	if r := s.watched("probe send tcp " + lines.Text()); !strings.Contains(r.stderr, "connection refused") {
		t.Error(r)
	}
}
