package loss

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
)

// maxUnpacked bounds how much of an archive is read for its names.
const maxUnpacked = 128 << 20

// extract replaces the files that an archive on the disk has too. The packages archive/tar and
// archive/zip would slow the start of every hook, and only the names are needed.
func (w *world) extract(index int) {
	run := &w.Runs[index]
	m := w.disk.machine
	archive, _ := run.Value("-f")
	members := run.Positionals()
	if run.Name == "unzip" && len(members) > 0 {
		archive = members[0]
		members = members[1:]
	}
	if archive == "" || archive == "-" {
		archive = run.Input.File
	}
	into, _ := run.Value("-C", "-d")
	into = effect.Move(m, run.WorkDir, into)
	if !effect.Known(into) || !effect.Known(archive) {
		return
	}
	strip, _ := run.Value("--strip-components")
	stripped, _ := strconv.Atoi(strip)
	for _, name := range w.namesExtracted(index, archive) {
		isAsked := func(member string) bool {
			return machine.Within(path.Clean(member), path.Clean(name)) || glob.Name(member, name)
		}
		parts := strings.Split(name, "/")
		isTaken := len(members) == 0 || slices.ContainsFunc(members, isAsked)
		if !isTaken || len(parts) <= stripped || stripped < 0 {
			continue
		}
		target := path.Join(into, path.Join(parts[stripped:]...))
		if w.disk.spend(1) && w.exists(target) {
			w.replace(w.disk.resolve(target, false))
		}
	}
}

// namesExtracted lists the archive that a command is given. Of one that git archive pipes to it, only
// the files that hold work matter.
func (w *world) namesExtracted(index int, archive string) (names []string) {
	run := &w.Runs[index]
	isFromGit := archive == "" && run.Input.Piped && index > 0 && w.Runs[index-1].Is("git archive")
	if !isFromGit {
		return namesIn(w.disk.machine, w.disk.machine.Join(run.WorkDir, archive))
	}
	for _, g := range w.gitCommands(index - 1) {
		prefix, _ := g.run.Value("--prefix")
		tree := g.refs.treeOf(g.revision(g.operand(0)))
		if tree == "" {
			continue
		}
		for _, s := range g.trackedSpots(g.pathspecs(g.operands[1:])) {
			if name, isBelow := machine.Below(g.dir, s.path); isBelow && g.fileIn(tree, s.path) != "" {
				names = append(names, prefix+name)
			}
		}
	}
	return names
}

// namesIn lists a zip file, or a tar file that is plain or packed with gzip.
func namesIn(m *machine.Machine, archive string) []string {
	file, err := machine.Open(m.FS, archive)
	if err != nil {
		return nil
	}
	defer file.Close()
	content := bufio.NewReader(file)
	start, _ := content.Peek(2) // A shorter file is no archive.
	switch string(start) {
	case "PK":
		return namesInZip(file.SectionReader)
	case "\x1f\x8b":
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return nil
		}
		return namesInTar(unpacked)
	}
	return namesInTar(content)
}

func namesInTar(archive io.Reader) (names []string) {
	const blockSize, typeAt = 512, 156
	archive = io.LimitReader(archive, maxUnpacked)
	header := make([]byte, blockSize)
	field := func(start, length int) string {
		text, _, _ := bytes.Cut(header[start:start+length], []byte{0})
		return string(text)
	}
	for {
		if _, err := io.ReadFull(archive, header); err != nil {
			return names
		}
		size, err := strconv.ParseUint(strings.TrimSpace(field(124, 12)), 8, 62)
		if err != nil {
			return names
		}
		name := field(0, 100)
		if prefix := field(345, 155); prefix != "" && field(257, 6) == "ustar" {
			name = prefix + "/" + name
		}
		if header[typeAt] == '0' || header[typeAt] == 0 {
			names = append(names, name)
		}
		padded := (int64(size) + blockSize - 1) / blockSize * blockSize
		if _, err := io.CopyN(io.Discard, archive, padded); err != nil {
			return names
		}
	}
}

// namesInZip reads the directory at the end of the file.
func namesInZip(archive *io.SectionReader) (names []string) {
	const signature, headerSize, lengthAt = "PK\x01\x02", 46, 28
	tail := make([]byte, min(archive.Size(), maxTextSize))
	if _, err := archive.ReadAt(tail, archive.Size()-int64(len(tail))); err != nil {
		return nil
	}
	for {
		start := bytes.Index(tail, []byte(signature))
		if start < 0 || start+headerSize > len(tail) {
			return names
		}
		length := int(binary.LittleEndian.Uint16(tail[start+lengthAt:]))
		tail = tail[start+headerSize:]
		names = append(names, string(tail[:min(length, len(tail))]))
	}
}
