package git

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// ErrNoCommit is the error for an object that is neither a commit nor a tag of one.
var ErrNoCommit = errors.New("a git object is not a commit")

// Commit is the part of a commit that says where it belongs.
type Commit struct {
	ID, Tree ID
	// Parents is empty at the edge of a shallow clone too.
	Parents []ID
	// Author holds a name, an address and a time, all of which a rebase keeps.
	Author string
	// Time is when it was committed, in seconds.
	Time    int64
	Subject string
}

// Commit returns a commit, or the one that a tag leads to. The caller must not change it.
func (o *Objects) Commit(id ID) (*Commit, error) {
	const maxTags = 8
	for range maxTags {
		if known := o.commits[id]; known != nil {
			return known, nil
		}
		found, err := o.read(id, 0)
		switch {
		case err != nil:
			return nil, err
		case found.kind == "commit":
			o.commits[id] = o.parseCommit(id, string(found.data))
			return o.commits[id], nil
		case found.kind != "tag":
			return nil, ErrNoCommit
		}
		first, _, _ := strings.Cut(string(found.data), "\n")
		id = ParseID(strings.TrimPrefix(first, "object "))
	}
	return nil, ErrNoCommit
}

func (o *Objects) parseCommit(id ID, text string) *Commit {
	commit := &Commit{ID: id}
	header, message, _ := strings.Cut(text, "\n\n")
	commit.Subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.SplitSeq(header, "\n") {
		key, value, _ := strings.Cut(line, " ")
		switch key {
		case "tree":
			commit.Tree = ParseID(value)
		case "parent":
			commit.Parents = append(commit.Parents, ParseID(value))
		case "author":
			commit.Author = value
		case "committer":
			afterAddress := strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:])
			seconds, _, _ := strings.Cut(afterAddress, " ")
			commit.Time, _ = strconv.ParseInt(seconds, 10, 64) // Git too reads a bad time as zero.
		}
	}
	if slices.Contains(o.shallow, id) {
		commit.Parents = nil
	}
	return commit
}
