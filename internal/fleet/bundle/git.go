package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/guardrail/guardrail/internal/analysis/redact"
	"github.com/guardrail/guardrail/internal/base/git"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/base/procgroup"
)

// maxClone bounds the bytes of the one commit that is fetched.
const maxClone = 128 << 20

// remote is a folder of a git repository, written URL#REF:FOLDER.
type remote struct{ url, ref, dir string }

func parseRemote(source string) (r remote, isGit bool) {
	address, fragment, _ := strings.Cut(source, "#")
	ref, dir, _ := strings.Cut(fragment, ":")
	plainAddress, hasGitPrefix := strings.CutPrefix(address, "git+")

	beforeColon, _, hasColon := strings.Cut(address, ":")
	isUserAtHost := hasColon && strings.Contains(beforeColon, "@") && !strings.Contains(beforeColon, "/")
	isSSH := isUserAtHost || beforeColon == "ssh"
	hasGitSuffix := strings.HasSuffix(strings.TrimRight(address, "/"), ".git")
	return remote{url: plainAddress, ref: ref, dir: dir}, hasGitPrefix || isSSH || hasGitSuffix
}

// clone is a bare copy. Nothing is checked out, so no filter, hook, submodule or symlink
// of the repository has any effect.
type clone struct {
	dir string
	env []string
}

func (r remote) clone(ctx context.Context, m *machine.Machine) (*clone, error) {
	if strings.HasPrefix(r.url, "-") || strings.HasPrefix(r.ref, "-") {
		return nil, errors.New("a git URL or ref cannot start with a dash")
	}
	protocols := "https:ssh:file" // The list applies to redirects too.
	if address, err := url.Parse(r.url); err == nil && address.Scheme == "http" {
		if err := checkAddress(address, nil); err != nil {
			return nil, err
		}
		protocols = "http"
	} else if local := m.Abs(m.Dir, r.url); m.IsDir(local) {
		r.url = m.Native(local)
	}
	dir, err := os.MkdirTemp("", "guardrail-sync-")
	if err != nil {
		return nil, err
	}
	c := &clone{dir: dir, env: gitEnvironment(m.Env, protocols)}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go c.watchSize(ctx, cancel)
	for _, args := range r.commands() {
		if protocols == "http" {
			args = append([]string{"-c", "http.followRedirects=false"}, args...)
		}
		if _, err := c.git(ctx, 0, args...); err != nil {
			c.remove()
			return nil, fmt.Errorf("cannot clone the repository: %w%s", err, r.hint())
		}
	}
	return c, nil
}

// commands returns the git commands that make an empty folder a copy of the one commit, with HEAD at it.
func (r remote) commands() [][]string {
	const sha256Length = 64
	if !git.IsHash(r.ref) {
		args := []string{"clone", "--quiet", "--bare", "--no-local", "--depth=1", "--no-tags", "--template="}
		if r.ref != "" {
			args = append(args, "--branch="+r.ref)
		}
		return [][]string{append(args, "--", r.url, ".")}
	}
	// A clone takes only a branch or a tag.
	create := []string{"init", "--quiet", "--bare", "--template="}
	if len(r.ref) == sha256Length {
		create = append(create, "--object-format=sha256")
	}
	return [][]string{
		create,
		{"--git-dir=.", "fetch", "--quiet", "--depth=1", "--no-tags", "--", r.url, r.ref},
		{"--git-dir=.", "update-ref", "--no-deref", "HEAD", r.ref + "^{commit}"},
	}
}

// hint adds to an error what to do about a ref that looks like a short hash.
func (r remote) hint() string {
	const shortest = 7
	isHexadecimal := strings.Trim(r.ref, "0123456789abcdef") == ""
	if isHexadecimal && len(r.ref) >= shortest && !git.IsHash(r.ref) {
		return "; a server finds a commit only by its full hash"
	}
	return ""
}

// gitEnvironment keeps only those of git's variables that it needs to connect. One such as GIT_DIR,
// left by a git hook that runs sync, would lead into another repository.
func gitEnvironment(inherited []string, protocols string) []string {
	var env []string
	for _, entry := range inherited {
		isForConnecting := strings.HasPrefix(entry, "GIT_SSH") ||
			strings.HasPrefix(entry, "GIT_SSL_CA") ||
			strings.HasPrefix(entry, "GIT_ASKPASS")
		if isForConnecting || !strings.HasPrefix(entry, "GIT_") {
			env = append(env, entry)
		}
	}
	return append(env, "GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0")
}

// watchSize ends a clone that grows beyond maxClone. git has no setting for that.
func (c *clone) watchSize(ctx context.Context, cancel context.CancelCauseFunc) {
	for ctx.Err() == nil {
		time.Sleep(50 * time.Millisecond)
		if c.size() > maxClone {
			cancel(errors.New("it is larger than the limit of 128 MiB"))
		}
	}
}

// size skips what it cannot read, since git adds and removes files meanwhile.
func (c *clone) size() (size int64) {
	_ = filepath.WalkDir(c.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

func (c *clone) remove() { _ = os.RemoveAll(c.dir) } // It is only a temporary folder.

func (c *clone) read(ctx context.Context, name string, limit int) ([]byte, error) {
	return c.git(ctx, limit, "--git-dir=.", "cat-file", "blob", "HEAD:"+strings.TrimPrefix(name, "/"))
}

// git runs git, and returns at most limit bytes of its output.
func (c *clone) git(ctx context.Context, limit int, args ...string) ([]byte, error) {
	stdout := &machine.Bounded{Limit: limit}
	stderr := &machine.Bounded{Limit: MaxKeySize}
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = c.env
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second
	procgroup.Lead(cmd) // This also leaves it no terminal to prompt on.
	cmd.Cancel = func() error {
		return errors.Join(procgroup.End(cmd.Process, false), procgroup.End(cmd.Process, true))
	}
	err := cmd.Run()
	message := strings.Join(strings.Fields(string(stderr.Data)), " ")
	if err != nil && message != "" {
		err = errors.New(redact.Cut(message, 400))
	}
	return stdout.Data, cmp.Or(context.Cause(ctx), stdout.Err, err)
}
