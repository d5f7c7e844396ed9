package wirehost

import (
	"crypto/tls"
	"encoding/binary"
	"net"
	"slices"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// hello returns the first message of Go's own TLS client.
func hello(tb testing.TB, name string) []byte {
	client, server := net.Pipe()
	defer server.Close()
	go func() { _ = tls.Client(client, &tls.Config{ServerName: name}).Handshake() }() // Nobody answers.
	data := make([]byte, 1<<14)
	n, err := server.Read(data)
	if err != nil {
		tb.Fatal(err)
	}
	return data[:n]
}

// inTwoRecords spreads the content of a TLS record over two.
func inTwoRecords(record []byte) (records []byte) {
	const headerSize = 5
	for _, part := range [][]byte{record[headerSize:20], record[20:]} {
		records = append(binary.BigEndian.AppendUint16(append(records, record[:3]...), uint16(len(part))), part...)
	}
	return records
}

func TestFind(t *testing.T) {
	for message, want := range map[string]Found{
		string(hello(t, "a.test")):                                 {Protocol: TLS, Host: "a.test"},
		string(inTwoRecords(hello(t, "a.test"))):                   {Protocol: TLS, Host: "a.test"},
		string(hello(t, "127.0.0.1")):                              {Protocol: TLS},
		"GET /?u=http://b.test HTTP/1.1\r\nhOST: a.test:80\r\n":    {Protocol: HTTP, Host: "a.test:80"},
		"GET http://a.test?x HTTP/1.1\r\n":                         {Protocol: HTTP, Host: "a.test"},
		"CONNECT a.test:443 HTTP/1.1\r\n":                          {Protocol: HTTP, Host: "a.test:443"},
		"POST / HTTP/1.0\nX-Forwarded-Host: b.test\nHost: [::1]\n": {Protocol: HTTP, Host: "[::1]"},
		"GET / HTTP/1.0\r\n\r\n":                                   {Protocol: HTTP},
	} {
		if got := Find([]byte(message)); got != want {
			t.Errorf("%q gives %+v, and not %+v", message, got, want)
		}
		for end := range len(message) {
			if !Find([]byte(message[:end])).IsPartial {
				t.Errorf("%q is taken for a whole message", message[:end])
			}
		}
	}
	for _, other := range []string{"SSH-2.0-OpenSSH\r\n", "PRI * HTTP/2.0\r\n", "SET key value\r\n", "\x16\x00", "{}"} {
		if got := Find([]byte(other)); got != (Found{}) {
			t.Errorf("%q gives %+v", other, got)
		}
	}
}

func TestQuestion(t *testing.T) {
	question := dnsmessage.Question{Name: dnsmessage.MustNewName("www.a.test."), Type: dnsmessage.TypeA}
	query, err := (&dnsmessage.Message{Questions: []dnsmessage.Question{question}}).Pack()
	if err != nil {
		t.Fatal(err)
	}
	overTCP := slices.Concat([]byte{0, byte(len(query))}, query)
	if Question(query) != "www.a.test" || Question(overTCP) != "www.a.test" || Question(query[:18]) != "" {
		t.Errorf("%q, %q and %q", Question(query), Question(overTCP), Question(query[:18]))
	}
}

func FuzzFind(f *testing.F) {
	f.Add(hello(f, "a.test"))
	f.Add([]byte("GET http://a.test/ HTTP/1.1\r\nHost: a.test\r\n\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		found := Find(data)
		if len(found.Host) > len(data) || len(Question(data)) > len(data) || (found.IsPartial && found.Host != "") {
			t.Errorf("%q gives %+v", data, found)
		}
	})
}
