//go:build linux && (amd64 || arm64)

package watch

import (
	"encoding/binary"
	"io"
	"os"
)

// kind is what a message between the front and the supervisor says.
type kind uint32

// From the front.
const (
	givesOptions  kind = iota + 1 // as JSON
	givesCommand                  // its words, with a zero byte between each two
	signalToFront                 // a signal that only the front has had
	signalToGroup                 // a signal that the front's whole process group has had
	readyToStop                   // the signal of the last hasStopped would now stop the front
)

// From the supervisor.
const (
	hasStarted    kind = iota + 100
	isUnavailable      // with the cause
	hasFailed          // with the exit status and the error
	hasStopped         // with the signal
	isRunning          // the answer to readyToStop, if the command has been continued meanwhile
	hasEnded           // with the wait status, while descendants live on
	allHaveEnded       // with the wait status; the supervisor ends too
)

type message struct {
	kind   kind
	number int
	text   string
}

// channel is one end of the socket between the two. Any goroutine may send.
type channel struct{ socket *os.File }

const headerSize = 12

// send has no error. The only one is that the other side has gone, which receive reports.
func (c channel) send(m message) {
	data := make([]byte, 0, headerSize+len(m.text))
	for _, field := range [...]int{int(m.kind), m.number, len(m.text)} {
		data = binary.NativeEndian.AppendUint32(data, uint32(field))
	}
	_, _ = c.socket.Write(append(data, m.text...))
}

// receive reports false once the other side has gone.
func (c channel) receive() (message, bool) {
	var header [headerSize]byte
	if _, err := io.ReadFull(c.socket, header[:]); err != nil {
		return message{}, false
	}
	field := func(i int) uint32 { return binary.NativeEndian.Uint32(header[4*i:]) }
	text := make([]byte, field(2))
	_, err := io.ReadFull(c.socket, text)
	return message{kind: kind(field(0)), number: int(field(1)), text: string(text)}, err == nil
}
