//go:build linux && (amd64 || arm64)

package watch

import (
	"net/netip"

	"github.com/guardrail/guardrail/internal/base/seccomp"
	"github.com/guardrail/guardrail/internal/base/weburl"
	"github.com/guardrail/guardrail/internal/base/wirehost"
	"github.com/guardrail/guardrail/internal/decide/operation"
)

// A connection goes to an address, and the rules name hosts. So the name is taken from what the process is
// about to send: a question to a name server, the start of TLS, or an HTTP request. The connection stays
// the process's own, and nothing is relayed.

// socket is an Internet socket whose next bytes may name a host.
type socket struct {
	peer netip.AddrPort
	// start is the part of a message that has been sent without naming one.
	start []byte
	// speaksHTTP is set after a request. Another may follow, and go to another host if the peer is a proxy.
	speaksHTTP bool
}

const (
	nameServerPort = 53
	// maxStart bounds the part of a message in which its host is looked for.
	maxStart = 32 << 10
	// maxSockets bounds the table, which does not learn when a socket is closed.
	maxSockets = 50_000
)

func (s *supervisor) checkConnect(t *seccomp.Thread) error {
	peer, err := t.Address()
	if err != nil || !peer.IsValid() {
		return err
	}
	_, err = s.connect(t, peer)
	return err
}

func (s *supervisor) connect(t *seccomp.Thread, peer netip.AddrPort) (seccomp.FileID, error) {
	id, err := t.File(t.Descriptor())
	if err != nil {
		return id, err
	}
	if s.sockets == nil || len(s.sockets) == maxSockets {
		s.sockets = map[seccomp.FileID]*socket{}
	}
	s.sockets[id] = &socket{peer: peer}
	return id, s.reach(t, operation.Contact{Host: hostOf(peer), IsIndirect: true})
}

// hostOf returns an address as a URL has it.
func hostOf(peer netip.AddrPort) string {
	host, _ := weburl.Split("http://" + peer.String())
	return host
}

func (s *supervisor) reach(t *seccomp.Thread, contact operation.Contact) error {
	if !s.judge.MayObjectTo(contact) {
		return nil
	}
	program, err := s.processes.of(t)
	if err != nil {
		return err
	}
	return s.settle(t, s.judge.Reach(program, contact))
}

func (s *supervisor) checkSend(t *seccomp.Thread) error {
	peer, err := t.Address()
	if err != nil || (!peer.IsValid() && len(s.sockets) == 0) {
		return err
	}
	var id seccomp.FileID
	if peer.IsValid() {
		id, err = s.connect(t, peer)
	} else {
		id, err = t.File(t.Descriptor())
	}
	if err != nil || s.sockets[id] == nil {
		return err
	}
	sent, err := t.Sent(maxStart)
	if err != nil {
		return err
	}
	if s.sockets[id].peer.Port() == nameServerPort {
		return s.lookUp(t, sent)
	}
	return s.send(t, id, sent)
}

func (s *supervisor) lookUp(t *seccomp.Thread, sent []byte) error {
	name := wirehost.Question(sent)
	if name == "" {
		return nil
	}
	return s.reach(t, operation.Contact{Host: weburl.NormalHost(name), IsIndirect: true})
}

// send judges the next bytes of a connection. A refused message leaves no trace, so it is refused again.
func (s *supervisor) send(t *seccomp.Thread, id seccomp.FileID, sent []byte) error {
	connection := s.sockets[id]
	start := append(connection.start, sent...) //nolint:gocritic // It is kept only if the message goes out.
	found := wirehost.Find(start)
	if found.IsPartial && len(start) < maxStart {
		connection.start = start
		return nil
	}
	if found.Protocol != wirehost.Other {
		host := hostOf(connection.peer)
		if found.Host != "" {
			host, _ = weburl.Split("http://" + found.Host)
		}
		err := s.reach(t, operation.Contact{Host: host})
		if err != nil && !s.options.Observe {
			// Node overlooks an error in sending a handshake, and would wait for the answer.
			_ = t.Disconnect() // The message is refused in any case.
		}
		if err != nil {
			return err
		}
	}
	connection.start = nil
	connection.speaksHTTP = connection.speaksHTTP || found.Protocol == wirehost.HTTP
	if found.Protocol == wirehost.TLS || !connection.speaksHTTP {
		delete(s.sockets, id)
	}
	return nil
}
