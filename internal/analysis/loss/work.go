package loss

import (
	"github.com/guardrail/guardrail/internal/base/git"
)

// kind is why some content is work. A message names the kinds in this order.
type kind uint8

const (
	changed   kind = iota // a tracked file that differs from the index, or the index from HEAD
	untracked             // a file of the project that git lacks, and that is over a day old
	local                 // an .env file, a key or a database that git lacks
	outside               // a file outside the project
	stashed
	committed
	gitFolder // stands for the commits, the stashes and the index that it holds
)

// work is some content that may exist nowhere else: a file on the disk, or a blob.
type work struct {
	kind kind
	// path is the file, or the place in a checkout that the blob belongs to.
	path string
	// checkout is nil outside any.
	checkout *checkout

	// blob is empty for a file on the disk. base is the blob that it is a change of, if any.
	blob, base git.ID
	size       int64
	// isEditable is set where giving the file new text is editing.
	isEditable bool
}

func (w *work) isOnDisk() bool { return w.blob == "" }

// spot is some work in a file of a world.
type spot struct {
	path string
	work *work
	// perhaps is set where the command may turn out to leave the file alone.
	perhaps bool
}

// release is some work that a command takes from one of its places.
type release struct {
	spot
	// kind is that of the work, unless the place was a stash or a commit.
	kind kind
	// holder names that stash, or those commits.
	holder string
	// isCertain is set where it does not matter whether the same text is found elsewhere.
	isCertain bool
}
