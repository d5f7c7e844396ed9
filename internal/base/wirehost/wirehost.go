// Package wirehost finds the name of a host in the first bytes that a client sends.
package wirehost

import (
	"bytes"
	"strings"
)

// Protocol is what a client speaks.
type Protocol uint8

// The protocols.
const (
	Other Protocol = iota
	TLS
	HTTP
)

// Found is what the start of a message says.
type Found struct {
	Protocol Protocol
	// Host may have a port. It is empty if the message names none.
	Host string
	// IsPartial is set if more of the message has to be seen.
	IsPartial bool
}

// Find reads the start of a TLS handshake or of an HTTP/1 request.
func Find(data []byte) Found {
	if len(data) > 0 && data[0] == handshakeRecord {
		return findInTLS(data)
	}
	return findInHTTP(data)
}

func findInHTTP(data []byte) Found {
	const maxMethod = 20
	method, _, hasMethod := bytes.Cut(data[:min(len(data), maxMethod)], []byte(" "))
	isWord := len(bytes.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-")) == 0
	if !isWord || (!hasMethod && len(data) >= maxMethod) {
		return Found{}
	}
	request, headers, hasLine := strings.Cut(string(data), "\n")
	if !hasLine {
		return Found{IsPartial: true}
	}
	words := strings.Fields(request)
	if len(words) != 3 || !strings.HasPrefix(words[2], "HTTP/1") {
		return Found{}
	}
	// A proxy goes by the request's target, and not by its Host header.
	if words[0] == "CONNECT" {
		return Found{Protocol: HTTP, Host: words[1]}
	}
	if _, rest, isURL := strings.Cut(words[1], "://"); isURL && words[1][0] != '/' {
		return Found{Protocol: HTTP, Host: rest[:strings.IndexAny(rest+"/", "/?#")]}
	}
	return findInHeaders(headers)
}

func findInHeaders(headers string) Found {
	for line := range strings.Lines(headers) {
		name, value, _ := strings.Cut(line, ":")
		switch {
		case !strings.HasSuffix(line, "\n"):
			return Found{Protocol: HTTP, IsPartial: true}
		case strings.EqualFold(name, "host"):
			return Found{Protocol: HTTP, Host: strings.TrimSpace(value)}
		case strings.TrimSpace(line) == "":
			return Found{Protocol: HTTP}
		}
	}
	return Found{Protocol: HTTP, IsPartial: true}
}

// Question returns the name that a DNS query asks about, over UDP or TCP, or "".
func Question(data []byte) string {
	const headerSize = 12
	r := reader{rest: data}
	if r.number(2) != len(data)-2 { // Over TCP the length comes first.
		r = reader{rest: data}
	}
	r.take(headerSize)
	var labels []string
	for label := r.field(1); len(label.rest) > 0; label = r.field(1) {
		labels = append(labels, string(label.rest))
	}
	if r.isShort {
		return ""
	}
	return strings.Join(labels, ".")
}
