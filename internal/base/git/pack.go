package git

import (
	"bytes"
	"encoding/binary"
	"io"
	"sort"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// The layout of version 2 of a pack's index, from gitformat-pack(5). Sizes are in bytes.
const (
	packIndexMagic = "\xfftOc\x00\x00\x00\x02"
	fanoutSize     = 256 * 4
	namesStart     = len(packIndexMagic) + fanoutSize
	largeOffset    = 1 << 31 // the other bits are a place in the table of large offsets
)

// The types of an entry of a pack.
const (
	packedCommit      = 1
	packedTree        = 2
	packedBlob        = 3
	packedTag         = 4
	deltaByOffset     = 6
	deltaByName       = 7
	maxDeltaDepth     = 4095 // git's own bound
	maxRememberedSize = 32 << 20
)

// pack is a file of objects, with its index. One that cannot be opened has no objects.
type pack struct {
	files machine.FS
	name  string // without the extension

	index, data *machine.Opened
	fanout      []byte

	// remembered are objects by their offset, since many deltas share a base.
	remembered     map[int64]object
	rememberedSize int
}

func (p *pack) open() bool {
	if p.data != nil {
		return true
	}
	index, err := machine.Open(p.files, p.name+".idx")
	if err != nil {
		return false
	}
	header := readAt(index, 0, namesStart)
	fanout, isVersion2 := bytes.CutPrefix(header, []byte(packIndexMagic))
	if isVersion2 {
		p.data, err = machine.Open(p.files, p.name+".pack")
	}
	if !isVersion2 || err != nil {
		index.Close()
		return false
	}
	p.index = index
	p.fanout = fanout
	return true
}

func (p *pack) close() {
	if p.data != nil {
		p.index.Close()
		p.data.Close()
		p.data = nil
	}
}

// readAt returns some bytes of a file. What lies past its end reads as zeros, which no check accepts.
func readAt(file io.ReaderAt, offset int64, size int) []byte {
	data := make([]byte, size)
	_, _ = file.ReadAt(data, offset)
	return data
}

// countUpTo returns how many names start with a byte, or with a lower one.
func (p *pack) countUpTo(first int) int {
	if first < 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(p.fanout[4*first:]))
}

func (p *pack) nameAt(place, size int) ID {
	return ID(readAt(p.index, int64(namesStart)+int64(place)*int64(size), size))
}

// search returns the place of the first name that is not lower than one.
func (p *pack) search(id ID) int {
	start := p.countUpTo(int(id[0]) - 1)
	count := max(0, p.countUpTo(int(id[0]))-start)
	return start + sort.Search(count, func(i int) bool { return p.nameAt(start+i, len(id)) >= id })
}

// namesFrom returns the first few names that are not lower than one.
func (p *pack) namesFrom(lowest ID) (names []ID) {
	const few = 8
	if !p.open() {
		return nil
	}
	for place := p.search(lowest); place < p.countUpTo(255) && len(names) < few; place++ {
		names = append(names, p.nameAt(place, len(lowest)))
	}
	return names
}

// find returns where an object starts in the pack.
func (p *pack) find(id ID) (offset int64, found bool) {
	if !p.open() {
		return 0, false
	}
	place := p.search(id)
	count := p.countUpTo(255)
	if place >= count || p.nameAt(place, len(id)) != id {
		return 0, false
	}
	// The names are followed by a checksum of four bytes for each, and then by the offsets.
	offsets := int64(namesStart) + int64(count)*int64(len(id)+4)
	small := int64(binary.BigEndian.Uint32(readAt(p.index, offsets+4*int64(place), 4)))
	if small < largeOffset {
		return small, true
	}
	at := offsets + 4*int64(count) + 8*(small-largeOffset)
	return int64(binary.BigEndian.Uint64(readAt(p.index, at, 8))), true
}

func (o *Objects) readPacked(p *pack, offset int64, hashSize, depth int) (object, error) {
	if known, isKnown := p.remembered[offset]; isKnown {
		return known, nil
	}
	if offset <= 0 || offset >= p.data.Size() || depth > maxDeltaDepth {
		return object{}, errBadObject
	}
	found, err := o.unpack(p, offset, hashSize, depth)
	if err != nil {
		return object{}, err
	}
	if p.remembered == nil || p.rememberedSize > maxRememberedSize {
		p.remembered = map[int64]object{}
		p.rememberedSize = 0
	}
	p.remembered[offset] = found
	p.rememberedSize += len(found.data)
	return found, nil
}

func (o *Objects) unpack(p *pack, offset int64, hashSize, depth int) (object, error) {
	header := readAt(p.data, offset, binary.MaxVarintLen64+sha256Size)
	// The first byte holds the type, and starts a size that the compressed data gives too.
	packedType := header[0] >> 4 & 7
	_, length := binary.Uvarint(header)
	if length <= 0 {
		return object{}, errBadObject
	}
	var base object
	var err error
	switch packedType {
	case deltaByOffset:
		distance, width := offsetVarint(header[length:])
		length += width
		base, err = o.readPacked(p, offset-distance, hashSize, depth+1)
	case deltaByName:
		base, err = o.read(ID(header[length:length+hashSize]), depth+1)
		length += hashSize
	}
	if err != nil {
		return object{}, err
	}
	data, err := o.inflate(io.NewSectionReader(p.data, offset+int64(length), p.data.Size()))
	if err != nil {
		return object{}, err
	}
	switch packedType {
	case packedCommit:
		return object{kind: "commit", data: data}, nil
	case packedTree:
		return object{kind: "tree", data: data}, nil
	case packedBlob:
		return object{kind: "blob", data: data}, nil
	case packedTag:
		return object{kind: "tag", data: data}, nil
	}
	data, err = applyDelta(base.data, data)
	return object{kind: base.kind, data: data}, err
}

// applyDelta builds an object of pieces of another, and of new bytes.
func applyDelta(base, delta []byte) ([]byte, error) {
	baseSize, width := binary.Uvarint(delta)
	if width <= 0 || baseSize != uint64(len(base)) {
		return nil, errBadObject
	}
	delta = delta[width:]
	size, width := binary.Uvarint(delta)
	if width <= 0 {
		return nil, errBadObject
	}
	if size > maxObjectSize {
		return nil, ErrLargeObject
	}
	delta = delta[width:]
	result := make([]byte, 0, size)
	for len(delta) > 0 {
		var piece []byte
		piece, delta = nextPiece(base, delta)
		if len(piece) == 0 || len(result)+len(piece) > int(size) {
			return nil, errBadObject
		}
		result = append(result, piece...)
	}
	if len(result) != int(size) {
		return nil, errBadObject
	}
	return result, nil
}

// nextPiece follows one instruction of a delta. A damaged one gives no piece.
func nextPiece(base, delta []byte) (piece, rest []byte) {
	const copies, largestCopy = 0x80, 0x10000
	instruction := delta[0]
	rest = delta[1:]
	if instruction&copies == 0 {
		if int(instruction) > len(rest) {
			return nil, nil
		}
		return rest[:instruction], rest[instruction:]
	}
	// Seven bits say which bytes are written out: four of the start, and three of the length.
	var fields [8]byte
	for i := range 7 {
		if instruction&(1<<i) != 0 && len(rest) > 0 {
			fields[i] = rest[0]
			rest = rest[1:]
		}
	}
	start := int64(binary.LittleEndian.Uint32(fields[:4]))
	length := int64(binary.LittleEndian.Uint32(fields[4:]))
	if length == 0 {
		length = largestCopy
	}
	if start+length > int64(len(base)) {
		return nil, nil
	}
	return base[start : start+length], rest
}
