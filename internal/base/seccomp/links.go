//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

// openLinks holds descriptors on links in /proc, by their paths, since to look one up costs as much as
// to read it. The kernel works out the target at each reading, so it is never stale.
type openLinks map[string]int

const maxOpenLinks = 32

// read returns the target of a link.
func (links openLinks) read(name string) (string, error) {
	if fd, isOpen := links[name]; isOpen {
		if target, err := targetOf(fd); err == nil {
			return target, nil
		}
		links.close(name) // Its process may have ended, and left its number to another.
	}
	if len(links) >= maxOpenLinks {
		for other := range links {
			links.close(other)
		}
	}
	fd, err := unix.Open(name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	links[name] = fd
	return targetOf(fd)
}

func (links openLinks) close(name string) {
	_ = unix.Close(links[name])
	delete(links, name)
}

func targetOf(fd int) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := unix.Readlinkat(fd, "", buffer[:])
	if err != nil {
		return "", err
	}
	return string(buffer[:n]), nil
}
