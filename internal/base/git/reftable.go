package git

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

// The layout of a table, from git's technical/reftable document. Sizes are in bytes.
const (
	tableMagic      = "REFT"
	tableHeaderSize = 24 // Version 2 adds four bytes, which name the hash function.
	footerFields    = 44 // after the footer's copy of the header
	logPositionAt   = 24 // among those fields
	refBlock        = 'r'
	logBlock        = 'g'
	blockHeaderSize = 4
)

// The types of a record.
const (
	deletedRecord  = 0
	peeledRecord   = 2 // has a second ID
	symbolicRecord = 3
)

// reftable is the refs and the reflogs of a git folder that keeps them in tables.
type reftable struct {
	// refs hold what the file of a loose ref would: a hash, or "ref: " and a name.
	refs map[string]string
	// logs are by a key that starts with a ref's name and a zero, and that sorts the latest first.
	logs map[string]ID
}

// reftableIn reads the tables of a git folder. It returns nil for one that keeps its refs in files.
func (r *Repository) reftableIn(dir string) (*reftable, error) {
	dir += "/reftable/"
	if !r.machine.IsDir(dir) {
		return nil, nil
	}
	table := &reftable{refs: map[string]string{}, logs: map[string]ID{}}
	list, err := r.machine.FS.ReadFile(dir+"tables.list", maxTextSize)
	// There is always a table, since HEAD is in one.
	if err != nil || len(bytes.TrimSpace(list)) == 0 {
		return table, ErrReftable
	}
	for name := range strings.FieldsSeq(string(list)) {
		data, err := r.machine.FS.ReadFile(dir+name, maxListSize)
		if err != nil {
			return table, ErrReftable
		}
		if err := table.add(data); err != nil {
			return table, err
		}
	}
	return table, nil
}

// log returns the values that a ref has had, the latest first.
func (t *reftable) log(name string) (values []ID) {
	for _, key := range slices.Sorted(maps.Keys(t.logs)) {
		isPlaceholder := strings.Trim(string(t.logs[key]), "\x00") == ""
		if strings.HasPrefix(key, name+"\x00") && !isPlaceholder {
			values = append(values, t.logs[key])
		}
	}
	return values
}

// add reads one table, whose records take the place of those of the tables before it.
func (t *reftable) add(data []byte) error {
	if len(data) < 2*tableHeaderSize+footerFields || !bytes.HasPrefix(data, []byte(tableMagic)) {
		return ErrReftable
	}
	headerSize := tableHeaderSize
	hashSize := sha1Size
	if data[len(tableMagic)] == 2 {
		headerSize += 4
		if string(data[tableHeaderSize:headerSize]) == "s256" {
			hashSize = sha256Size
		}
	}
	logPosition := binary.BigEndian.Uint64(data[len(data)-footerFields+logPositionAt:])
	blocks := data[:len(data)-footerFields-headerSize]
	// The first block counts the file's header as its own.
	start := headerSize
	counted := headerSize
	for start+blockHeaderSize <= len(blocks) {
		isKnown := blocks[start] == refBlock || blocks[start] == logBlock
		if !isKnown && (logPosition <= uint64(start) || logPosition > uint64(len(blocks))) {
			break
		}
		if !isKnown {
			start = int(logPosition) // Only indexes lie between the refs and the logs.
			continue
		}
		records, rest := cutBlock(blocks[start:], counted)
		reader := &recordReader{rest: records, hashSize: hashSize}
		t.addRecords(reader, blocks[start])
		if records == nil || reader.isDamaged {
			return ErrReftable
		}
		start = len(blocks) - len(bytes.TrimLeft(rest, "\x00"))
		counted = 0
	}
	return nil
}

// cutBlock returns the records of the first block, or nil if it is damaged, and what follows it.
func cutBlock(blocks []byte, counted int) (records, rest []byte) {
	const lengthMask, countSize, restartSize = 1<<24 - 1, 2, 3
	length := int(binary.BigEndian.Uint32(blocks)&lengthMask) - blockHeaderSize - counted
	after := bytes.NewReader(blocks[blockHeaderSize:])
	content := io.LimitReader(after, int64(length))
	if blocks[0] == logBlock {
		inflated, err := zlib.NewReader(after)
		if err != nil {
			return nil, nil
		}
		content = io.LimitReader(inflated, int64(length)+1) // It has to be read to its end.
	}
	block, err := io.ReadAll(content)
	if err != nil || len(block) != length || length < countSize {
		return nil, nil
	}
	end := length - countSize - restartSize*int(binary.BigEndian.Uint16(block[length-countSize:]))
	if end < 0 {
		return nil, nil
	}
	return block[:end], blocks[len(blocks)-after.Len():]
}

func (t *reftable) addRecords(r *recordReader, blockType byte) {
	for len(r.rest) > 0 && !r.isDamaged {
		key, recordType := r.key()
		if blockType == refBlock {
			t.addRef(r, key, recordType)
		} else {
			t.addLog(r, key, recordType)
		}
	}
}

func (t *reftable) addRef(r *recordReader, name string, recordType int64) {
	r.number() // when it was written
	switch recordType {
	case deletedRecord:
		delete(t.refs, name)
	case symbolicRecord:
		t.refs[name] = "ref: " + r.text()
	default:
		t.refs[name] = r.id().String()
	}
	if recordType == peeledRecord {
		r.id()
	}
}

func (t *reftable) addLog(r *recordReader, key string, recordType int64) {
	if recordType == deletedRecord {
		delete(t.logs, key)
		return
	}
	r.id() // the value before
	t.logs[key] = r.id()
	r.text()   // the name
	r.text()   // the address
	r.number() // the time
	r.take(2)  // its zone
	r.text()   // the message
}

// recordReader reads the fields of records. Past their end it gives empty ones.
type recordReader struct {
	rest      []byte
	hashSize  int
	lastKey   string
	isDamaged bool
}

func (r *recordReader) take(size int64) string {
	if size > int64(len(r.rest)) {
		r.isDamaged = true
		return ""
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return string(taken)
}

func (r *recordReader) number() int64 {
	value, width := offsetVarint(r.rest)
	r.take(int64(max(1, width)))
	return value
}

func (r *recordReader) text() string { return r.take(r.number()) }

func (r *recordReader) id() ID { return ID(r.take(int64(r.hashSize))) }

// key reads a key, which is written as a change of the one before, and the type of its record.
func (r *recordReader) key() (key string, recordType int64) {
	kept := min(r.number(), int64(len(r.lastKey)), machine.MaxPath)
	lengthAndType := r.number()
	r.lastKey = r.lastKey[:kept] + r.take(lengthAndType>>3)
	return r.lastKey, lengthAndType & 7
}
