package audit

import (
	"encoding/hex"
	"hash"
	"hash/fnv"
)

// textHash is a 64-bit FNV-1a hash of texts. Its values are stored in the cursors of exports, so
// another hash would be another format.
type textHash struct {
	hash hash.Hash64
	// buffer is used again for each text, since a policy may have thousands of rules.
	buffer []byte
}

func newTextHash() textHash {
	return textHash{hash: fnv.New64a(), buffer: make([]byte, 0, 128)}
}

func hashOf(text string) string {
	h := newTextHash()
	h.add(text)
	return h.String()
}

func (h *textHash) add(text string) {
	h.buffer = append(h.buffer[:0], text...)
	h.buffer = append(h.buffer, 0) // The NUL separates two texts.
	h.hash.Write(h.buffer)
}

func (h *textHash) String() string { return hex.EncodeToString(h.hash.Sum(h.buffer[:0])) }
