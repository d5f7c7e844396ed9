package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

const maxIndexSize = 64 << 20

// The layout of the index. Sizes are in bytes.
const (
	headerSize = 12
	statSize   = 40 // the fields of an entry before its hash
	flagsSize  = 2
	sha1Size   = 20
	sha256Size = 32

	modTimeAt = 8
	modeAt    = 24
	sizeAt    = 36

	typeMask      = 0o170000
	regularType   = 0o100000
	submoduleType = 0o160000

	skippedFlag  = 0x4000 // in the second field of flags
	intendedFlag = 0x2000 // in the second field too
	stageMask    = 0x3000
	extendedFlag = 0x4000 // a second field of flags follows
	lengthMask   = 0xfff  // the bits of the flags that hold the length of the path
)

var errIndex = errors.New("the git index is split, damaged or of an unknown version")

// IndexEntry is a path of the index, with what git saw of its file.
type IndexEntry struct {
	Path string // relative to Top
	ID   ID
	// ModTime is in nanoseconds, and Size is cut to 32 bits.
	ModTime int64
	Size    uint32
	mode    uint32
	// Unmerged marks one side of a conflict. A path may have several.
	Unmerged bool
	// Skipped marks a file that git leaves alone, as it does outside a sparse checkout.
	Skipped bool
	// Intended marks a file of "git add -N", whose content the index lacks.
	Intended bool
}

// IsFile reports whether the entry is a regular file.
func (e *IndexEntry) IsFile() bool { return e.mode&typeMask == regularType }

// IsSubmodule reports whether the entry is the commit of another repository.
func (e *IndexEntry) IsSubmodule() bool { return e.mode&typeMask == submoduleType }

// Tracked returns the paths in the index, relative to Top and sorted.
func (r *Repository) Tracked() (paths []string, err error) {
	entries, err := r.Index()
	for i := range entries {
		paths = append(paths, entries[i].Path)
	}
	return paths, err
}

// Index returns the entries of the index, sorted by path.
func (r *Repository) Index() ([]IndexEntry, error) {
	data, err := r.machine.FS.ReadFile(r.Dir+"/index", maxIndexSize)
	if machine.Absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Only the configuration says which hash is in use, but entries fit just one of them.
	entries, err := parseIndex(data, sha1Size)
	if err != nil {
		entries, err = parseIndex(data, sha256Size)
	}
	return entries, err
}

// parseIndex reads versions 2 to 4 of the format in gitformat-index(5).
func parseIndex(data []byte, hashSize int) ([]IndexEntry, error) {
	if len(data) < headerSize || string(data[:4]) != "DIRC" {
		return nil, errIndex
	}
	version := binary.BigEndian.Uint32(data[4:])
	count := binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return nil, errIndex
	}
	reader := entryReader{rest: data[headerSize:], text: string(data), version: version, hashSize: hashSize}
	entries := make([]IndexEntry, 0, min(int(count), len(data)/statSize))
	for range count {
		entry, err := reader.next()
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	// A split index keeps most of its entries in another file.
	if bytes.HasPrefix(reader.rest, []byte("link")) {
		return nil, errIndex
	}
	return entries, nil
}

// entryReader reads the entries of an index, one after another.
type entryReader struct {
	rest     []byte
	text     string // the whole index, of which the paths and the IDs are pieces
	version  uint32
	hashSize int
	previous string // the path of the last entry
}

func (r *entryReader) next() (IndexEntry, error) {
	entry := r.rest
	text := r.text[len(r.text)-len(entry):]
	flagsAt := statSize + r.hashSize
	start := flagsAt + flagsSize
	if len(entry) < start+flagsSize {
		return IndexEntry{}, errIndex
	}
	flags := binary.BigEndian.Uint16(entry[flagsAt:])
	var moreFlags uint16
	if flags&extendedFlag != 0 {
		moreFlags = binary.BigEndian.Uint16(entry[start:])
		start += flagsSize
	}
	// Version 4 writes only how a path differs from the one before it.
	kept := 0
	if r.version == 4 {
		dropped, width := offsetVarint(entry[start:])
		kept = len(r.previous) - int(min(dropped, machine.MaxPath+1))
		start += width
	}
	added := bytes.IndexByte(entry[start:], 0)
	if kept < 0 || added < 0 {
		return IndexEntry{}, errIndex
	}
	length := kept + added
	agreesWithFlags := min(length, lengthMask) == int(flags&lengthMask)
	if length == 0 || length > machine.MaxPath || !agreesWithFlags {
		return IndexEntry{}, errIndex
	}
	r.previous = r.previous[:kept] + text[start:start+added]
	end := start + added + 1
	if r.version < 4 {
		end = (end + 7) / 8 * 8 // The entry is padded to a multiple of eight bytes.
	}
	r.rest = entry[min(end, len(entry)):]
	seconds := binary.BigEndian.Uint32(entry[modTimeAt:])
	nanoseconds := binary.BigEndian.Uint32(entry[modTimeAt+4:])
	return IndexEntry{
		Path:     strings.TrimSuffix(r.previous, "/"),
		ID:       ID(text[statSize:flagsAt]),
		ModTime:  int64(seconds)*1e9 + int64(nanoseconds),
		Size:     binary.BigEndian.Uint32(entry[sizeAt:]),
		mode:     binary.BigEndian.Uint32(entry[modeAt:]),
		Unmerged: flags&stageMask != 0,
		Skipped:  moreFlags&skippedFlag != 0,
		Intended: moreFlags&intendedFlag != 0,
	}, nil
}

// offsetVarint reads git's own variable-length integer, as far as the size of a file needs.
func offsetVarint(data []byte) (value int64, width int) {
	const maxWidth = 8
	for i, b := range data[:min(len(data), maxWidth)] {
		value = value<<7 | int64(b&0x7f)
		width = i + 1
		if b&0x80 == 0 {
			break
		}
		value++
	}
	return value, width
}
