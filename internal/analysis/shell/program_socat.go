package shell

import (
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
)

// socatAddresses records what is at socat's two ends. Data flows both ways, unless -u or -U says otherwise.
func (a *analyzer) socatAddresses(c *command) {
	if len(c.Operands) < 2 {
		return
	}
	access := [...]effect.Access{effect.Reads | effect.Writes, effect.Reads | effect.Writes}
	if c.Has("-u") {
		access = [...]effect.Access{effect.Reads, effect.Writes}
	} else if c.Has("-U") {
		access = [...]effect.Access{effect.Writes, effect.Reads}
	}
	for i, operand := range c.Operands[len(c.Operands)-2:] {
		if reader, writer, isPair := strings.Cut(operand.Text, "!!"); isPair {
			a.socatAddress(c, reader, effect.Reads)
			a.socatAddress(c, writer, effect.Writes)
		} else {
			a.socatAddress(c, operand.Text, access[i])
		}
	}
}

func (a *analyzer) socatAddress(c *command, address string, access effect.Access) {
	address, options, _ := strings.Cut(address, ",")
	kind, rest, hasKind := strings.Cut(address, ":")
	rest = strings.Trim(rest, `"'`)
	if strings.Contains(options, "rdonly") {
		access &^= effect.Writes
	}
	if !hasKind && strings.Contains(address, "/") {
		a.touch(c.dir, address, effect.File{Access: access})
	}
	kind = strings.TrimSuffix(strings.ToUpper(kind), "-CONNECT")
	fields := strings.Split(rest, ":")
	switch strings.TrimRight(kind, "456") {
	case "OPEN", "FILE", "GOPEN":
		a.touch(c.dir, rest, effect.File{Access: access})
	case "CREATE", "CREAT":
		a.touch(c.dir, rest, effect.File{Access: effect.Writes})
	case "EXEC", "SYSTEM", "SHELL":
		a.child(rest, nil, c.state)
	case "TCP", "UDP", "SCTP", "SSL", "OPENSSL", "DTLS", "UDP-SENDTO", "UDP4-SENDTO", "UDP-DATAGRAM":
		a.reach(fields[0])
	case "PROXY", "SOCKS", "SOCKS4A":
		for _, host := range fields[:len(fields)-1] { // The last is a port.
			a.reach(host)
		}
	}
}
