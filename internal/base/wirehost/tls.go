package wirehost

// These numbers are from RFC 8446 and RFC 6066.
const (
	handshakeRecord = 22
	majorVersion    = 3
	clientHello     = 1
	serverName      = 0
	randomSize      = 32
)

// findInTLS reads the server name of a ClientHello, which may be spread over several records.
func findInTLS(data []byte) Found {
	if len(data) > 1 && data[1] != majorVersion {
		return Found{}
	}
	records := reader{rest: data}
	var handshake reader
	for records.number(1) == handshakeRecord {
		records.take(2) // the version
		handshake.rest = append(handshake.rest, records.field(2).rest...)
	}
	kind := handshake.number(1)
	hello := handshake.field(3)
	if handshake.isShort {
		return Found{Protocol: TLS, IsPartial: true}
	}
	if kind != clientHello {
		return Found{}
	}
	hello.take(2 + randomSize) // the version, and the random bytes
	hello.field(1)             // the session
	hello.field(2)             // the cipher suites
	hello.field(1)             // the compression methods
	extensions := hello.field(2)
	for len(extensions.rest) > 0 {
		extension := extensions.number(2)
		value := extensions.field(2)
		if extension == serverName {
			names := value.field(2)
			names.take(1) // the kind of name, of which there is one
			return Found{Protocol: TLS, Host: string(names.field(2).rest)}
		}
	}
	return Found{Protocol: TLS}
}

// reader takes big-endian fields from a message. Past its end every field is empty.
type reader struct {
	rest    []byte
	isShort bool
}

func (r *reader) take(size int) []byte {
	if size > len(r.rest) {
		*r = reader{isShort: true}
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) number(size int) (number int) {
	for _, each := range r.take(size) {
		number = number<<8 | int(each)
	}
	return number
}

// field takes a length of so many bytes, and then as many bytes as that says.
func (r *reader) field(lengthSize int) reader { return reader{rest: r.take(r.number(lengthSize))} }
