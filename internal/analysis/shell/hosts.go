package shell

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/weburl"
)

// reach records a connection to the host of an address, which may lack its scheme.
func (a *analyzer) reach(address string) {
	if effect.StartsUnknown(address) && !strings.Contains(address, ".") {
		a.UnknownHosts = append(a.UnknownHosts, a.site)
		return
	}
	// An unknown piece is some label, so that *.example.com still covers $NAME.example.com.
	const anyLabel = "_"
	host, _ := weburl.Split(withScheme(effect.Fill(address, anyLabel)))
	if host == anyLabel {
		a.UnknownHosts = append(a.UnknownHosts, a.site)
	} else if host != "" {
		otherwise, _ := weburl.Split(withScheme(effect.Fill(address, "x")))
		a.Hosts = append(a.Hosts, effect.Host{Site: a.site, Name: host, Partial: host != otherwise})
	}
}

func withScheme(address string) string {
	if scheme, _, ok := strings.Cut(address, ":/"); ok && !strings.ContainsAny(scheme, "/?@") {
		return address
	}
	return "http://" + address
}

// isRemote reports whether a word is a URL or host:path, and no local path. One letter before
// the colon is a drive.
func isRemote(word string) bool {
	host, _, ok := strings.Cut(word, ":")
	return ok && len(host) > 1 && !strings.Contains(host, "/")
}

// reachRemote records the host of a URL or of user@host:path, if the word is either.
func (a *analyzer) reachRemote(word string) {
	if _, address, ok := strings.Cut(word, "@ "); ok { // pip's "name @ URL"
		word = address
	}
	for setting := range strings.FieldsSeq(word) { // PostgreSQL's "host=db dbname=app"
		if host, isHost := strings.CutPrefix(setting, "host="); isHost && host != "" {
			a.reachEmbedded(host)
		}
	}
	first, rest, _ := strings.Cut(word, ":")
	schemeHasNoHost := first == "file" || first == "unix" || first == "s3" || first == "gs"
	if !isRemote(word) || schemeHasNoHost {
		return
	}
	if strings.HasPrefix(rest, "//") {
		a.reach("http:" + rest)
	} else if strings.Contains(first, ".") {
		a.reach(first)
	}
}

// reachTunnel records the host at the far end of port:host:port. A bare name there is mostly "localhost".
func (a *analyzer) reachTunnel(word string) {
	fields := strings.Split(word, ":")
	if host := fields[max(0, len(fields)-2)]; len(fields) > 1 && strings.Contains(host, ".") {
		a.reach(host)
	}
}
