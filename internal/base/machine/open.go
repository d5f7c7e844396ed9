package machine

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"syscall"
)

// maxOpenedInMemory bounds a file that has to be read whole, because it is not on the real disk.
const maxOpenedInMemory = 256 << 20

// Opened is a regular file that is read in pieces. The caller closes it.
type Opened struct {
	*io.SectionReader
	io.Closer
}

// Open opens a file that may be too large to read whole. It never waits on a pipe.
func Open(files FS, name string) (*Opened, error) {
	switch files := files.(type) {
	case Disk:
		return openOnDisk(name)
	case Overlay:
		if _, isReplaced := files.Files[name]; !isReplaced {
			return Open(files.FS, name)
		}
	}
	data, err := files.ReadFile(name, maxOpenedInMemory)
	if err != nil {
		return nil, err
	}
	content := bytes.NewReader(data)
	return &Opened{SectionReader: io.NewSectionReader(content, 0, content.Size()), Closer: io.NopCloser(content)}, nil
}

func openOnDisk(name string) (*Opened, error) {
	file, err := os.OpenFile(native(runtime.GOOS, name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = ErrNotRegular
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &Opened{SectionReader: io.NewSectionReader(file, 0, info.Size()), Closer: file}, nil
}
