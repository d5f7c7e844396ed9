//go:build linux && (amd64 || arm64)

package seccomp

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// Descriptor returns the descriptor that a call connects, or sends on.
func (c *Call) Descriptor() int { return int(int32(c.args[0])) }

// These are places in the kernel's msghdr.
const (
	addressField     = 0
	addressSizeField = 8
	buffersField     = 16
	bufferCountField = 24
)

// Address returns the Internet address that a call connects or sends to. It is not valid if the call names none.
func (t *Thread) Address() (netip.AddrPort, error) {
	switch t.kind {
	case Connect:
		return t.address(t.args[1], t.args[2])
	case SendTo:
		return t.address(t.args[4], t.args[5])
	case SendMessage:
		address, size, err := t.twoWords(t.args[1]+addressField, t.args[1]+addressSizeField)
		if err != nil {
			return netip.AddrPort{}, err
		}
		return t.address(address, size)
	}
	return netip.AddrPort{}, nil
}

func (t *Thread) twoWords(firstAddress, secondAddress uint64) (first, second uint64, err error) {
	first, err = t.word(firstAddress)
	if err != nil {
		return 0, 0, err
	}
	second, err = t.word(secondAddress)
	return first, second, err
}

func (t *Thread) address(address, size uint64) (netip.AddrPort, error) {
	if address == 0 {
		return netip.AddrPort{}, nil
	}
	var data [unix.SizeofSockaddrInet6]byte
	if err := t.read(address, data[:min(int(uint32(size)), len(data))]); err != nil {
		return netip.AddrPort{}, err
	}
	port := binary.BigEndian.Uint16(data[2:])
	switch binary.NativeEndian.Uint16(data[:]) {
	case unix.AF_INET:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(data[4:8])), port), nil
	case unix.AF_INET6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(data[8:24])).Unmap(), port), nil
	}
	return netip.AddrPort{}, nil
}

// Sent returns the start of what a call sends, up to a limit.
func (t *Thread) Sent(limit int) ([]byte, error) {
	switch t.kind {
	case WriteVector:
		return t.gather(t.args[1], t.args[2], limit)
	case SendMessage:
		buffers, count, err := t.twoWords(t.args[1]+buffersField, t.args[1]+bufferCountField)
		if err != nil {
			return nil, err
		}
		return t.gather(buffers, count, limit)
	}
	data := make([]byte, min(t.args[2], uint64(limit)))
	return data, t.read(t.args[1], data)
}

// gather joins a list of buffers.
func (t *Thread) gather(buffers, count uint64, limit int) ([]byte, error) {
	const maxBuffers = 1024
	var data []byte
	for i := uint64(0); i < min(count, maxBuffers) && len(data) < limit; i++ {
		buffer := buffers + i*unix.SizeofIovec
		address, size, err := t.twoWords(buffer, buffer+unix.SizeofPtr)
		if err != nil {
			return nil, err
		}
		piece := make([]byte, min(size, uint64(limit-len(data))))
		if err := t.read(address, piece); err != nil {
			return nil, err
		}
		data = append(data, piece...)
	}
	return data, nil
}

// Disconnect ends the connection that a call sends on.
func (t *Thread) Disconnect() error {
	fd, err := t.borrow(t.Descriptor())
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Shutdown(fd, unix.SHUT_RDWR)
}
