package git

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

const (
	maxObjectSize = 16 << 20
	maxAlternates = 8
)

// The errors of reading objects.
var (
	ErrNoObject    = errors.New("a git object is missing")
	ErrLargeObject = errors.New("a git object is too large to read")
	errBadObject   = errors.New("a git object is damaged")
)

// ID is the name of an object, as raw bytes. The empty one names nothing.
type ID string

// ParseID reads the full name of an object. Anything else gives the empty ID.
func ParseID(text string) ID {
	if !IsHash(text) {
		return ""
	}
	raw, _ := hex.DecodeString(text) // IsHash has checked the digits.
	return ID(raw)
}

// String returns the name as git writes it.
func (id ID) String() string { return hex.EncodeToString([]byte(id)) }

// IsEmptyBlob reports whether the ID names a file without content.
func (id ID) IsEmptyBlob() bool {
	empty, _ := BlobID(strings.NewReader(""), 0, id) // Nothing is read, so nothing can fail.
	return id == empty
}

// BlobID returns the name that some content has as a blob, under the same hash function as another name.
func BlobID(content io.Reader, size int64, like ID) (ID, error) {
	var sum hash.Hash
	if len(like) == sha256Size {
		sum = sha256.New()
	} else {
		sum = sha1.New()
	}
	sum.Write([]byte("blob " + strconv.FormatInt(size, 10) + "\x00"))
	_, err := io.CopyN(sum, content, size)
	return ID(sum.Sum(nil)), err
}

// object is a commit, a tree, a blob or a tag.
type object struct {
	kind string
	data []byte
}

// Objects reads the objects of a repository. It never fetches one that a partial clone lacks.
// It is not for concurrent use, and keeps files open until [Objects.Close].
type Objects struct {
	machine *machine.Machine
	folders []string
	shallow []ID

	packs       []*pack
	packsListed bool
	inflater    io.ReadCloser
	buffer      *bufio.Reader

	commits map[ID]*Commit
	trees   map[ID][]treeEntry
}

// Objects returns a reader of the repository's objects, and of those that it borrows.
func (r *Repository) Objects() *Objects {
	m := r.machine
	common := r.Common()
	o := &Objects{
		machine: m,
		folders: []string{common + "/objects"},
		buffer:  bufio.NewReader(nil),
		commits: map[ID]*Commit{},
		trees:   map[ID][]treeEntry{},
	}
	for i := 0; i < len(o.folders); i++ {
		for line := range strings.Lines(r.text(o.folders[i] + "/info/alternates")) {
			if line[0] != '#' && len(o.folders) < maxAlternates {
				o.folders = append(o.folders, m.Abs(o.folders[i], strings.TrimSpace(line)))
			}
		}
	}
	for name := range strings.FieldsSeq(r.text(common + "/shallow")) {
		o.shallow = append(o.shallow, ParseID(name))
	}
	return o
}

// Close closes the files that are open. A later read opens them again.
func (o *Objects) Close() {
	for _, p := range o.packs {
		p.close()
	}
}

// Blob returns the content of a file.
func (o *Objects) Blob(id ID) ([]byte, error) { return o.readAs(id, "blob") }

func (o *Objects) readAs(id ID, kind string) ([]byte, error) {
	found, err := o.read(id, 0)
	if err == nil && found.kind != kind {
		return nil, errBadObject
	}
	return found.data, err
}

// read finds an object. depth counts the deltas that are waiting for it.
func (o *Objects) read(id ID, depth int) (object, error) {
	if len(id) != sha1Size && len(id) != sha256Size {
		return object{}, ErrNoObject
	}
	for _, p := range o.allPacks() {
		if offset, found := p.find(id); found {
			return o.readPacked(p, offset, len(id), depth)
		}
	}
	name := id.String()
	for _, folder := range o.folders {
		data, err := o.machine.FS.ReadFile(folder+"/"+name[:2]+"/"+name[2:], maxObjectSize)
		if machine.Absent(err) {
			continue
		}
		if err != nil {
			return object{}, err
		}
		return o.parseLoose(data)
	}
	return object{}, ErrNoObject
}

func (o *Objects) parseLoose(compressed []byte) (object, error) {
	data, err := o.inflate(bytes.NewReader(compressed))
	if err != nil {
		return object{}, err
	}
	header, content, hasHeader := bytes.Cut(data, []byte{0})
	kind, size, _ := strings.Cut(string(header), " ")
	if !hasHeader || size != strconv.Itoa(len(content)) {
		return object{}, errBadObject
	}
	return object{kind: kind, data: content}, nil
}

// inflate reads one zlib stream. The inflater is used again, since its window is large.
func (o *Objects) inflate(compressed io.Reader) ([]byte, error) {
	o.buffer.Reset(compressed)
	var err error
	if resetter, isMade := o.inflater.(zlib.Resetter); isMade {
		err = resetter.Reset(o.buffer, nil)
	} else {
		o.inflater, err = zlib.NewReader(o.buffer)
	}
	if err != nil {
		return nil, errBadObject
	}
	data, err := io.ReadAll(io.LimitReader(o.inflater, maxObjectSize+1))
	switch {
	case err != nil:
		return nil, errBadObject
	case len(data) > maxObjectSize:
		return nil, ErrLargeObject
	}
	return data, nil
}

func (o *Objects) allPacks() []*pack {
	if o.packsListed {
		return o.packs
	}
	o.packsListed = true
	for _, folder := range o.folders {
		for _, entry := range o.machine.List(folder + "/pack") {
			if name, isIndex := strings.CutSuffix(entry.Name(), ".idx"); isIndex {
				o.packs = append(o.packs, &pack{files: o.machine.FS, name: folder + "/pack/" + name})
			}
		}
	}
	return o.packs
}

// Expand returns the one commit whose name starts with some hex digits, or the empty ID. Its name
// has the same length as another.
func (o *Objects) Expand(digits string, like ID) ID {
	const shortest = 4
	digits = strings.ToLower(digits)
	lowest := ParseID(digits + strings.Repeat("0", max(0, 2*len(like)-len(digits))))
	if len(digits) < shortest || lowest == "" {
		return ""
	}
	var found []ID
	for _, folder := range o.folders {
		for _, entry := range o.machine.List(folder + "/" + digits[:2]) {
			found = append(found, ParseID(digits[:2]+entry.Name()))
		}
	}
	for _, p := range o.allPacks() {
		found = append(found, p.namesFrom(lowest)...)
	}
	found = slices.DeleteFunc(found, func(id ID) bool { return !strings.HasPrefix(id.String(), digits) })
	var commits []ID
	for _, id := range found {
		if commit, err := o.Commit(id); err == nil && !slices.Contains(commits, commit.ID) {
			commits = append(commits, commit.ID)
		}
	}
	if len(commits) != 1 {
		return ""
	}
	return commits[0]
}
