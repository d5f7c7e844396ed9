//go:build linux && (amd64 || arm64)

package watch_test

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

// The tests in this file do real work under the policy of "guardrail init".

func TestNpmKeepsItsPrivateRegistry(t *testing.T) {
	s := newStarterSite(t, "npm")
	s.shell(`cd ../tmp; mkdir package; touch package/.env package/yarn.lock
		echo '{"name": "own", "version": "1.0.0"}' > package/package.json; tar czf ../own.tgz package`)
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const listing = `{"name": "own", "dist-tags": {"latest": "1.0.0"},
			"versions": {"1.0.0": {"name": "own", "version": "1.0.0", "dist": {"tarball": "http://%s/own.tgz"}}}}`
		switch {
		case r.Header.Get("Authorization") != "Bearer "+secret:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/own.tgz":
			http.ServeFile(w, r, s.dir+"/own.tgz")
		default:
			fmt.Fprintf(w, listing, r.Host)
		}
	}))
	defer registry.Close()
	s.write("../home/.npmrc", "//"+registry.Listener.Addr().String()+"/:_authToken="+secret+"\n")
	s.write("package.json", `{"scripts": {"dependencies": "cat ~/.npmrc || true"}}`)
	// The registry is named on the line, so that npm could not turn to another.
	r := s.watched("npm install --no-audit --foreground-scripts --registry " + registry.URL + " own")
	if r.status != 0 || !s.holds("test -e node_modules/own/package.json -a -e package-lock.json") {
		t.Error(r)
	}
	if strings.Contains(r.stdout, secret) || !strings.Contains(r.stderr, "stopped `cat ") {
		t.Errorf("a script of the package should not get the token: %v", r)
	}
}

func TestAVirtualEnvironmentWorks(t *testing.T) {
	s := newStarterSite(t, "python3")
	if !s.holds("python3 -c 'import ensurepip'") {
		t.Skip("needs Python's ensurepip")
	}
	s.write("../home/.netrc", "machine example.invalid password "+secret+"\n")
	// This is what venv does, without the seconds that it takes to compile pip.
	s.passes(s.watched(`python3 -m venv --without-pip .venv; . .venv/bin/activate
		wheel=$(python -c 'import ensurepip as e, glob, os, sysconfig
print(*glob.glob((sysconfig.get_config_var("WHEEL_PKG_DIR") or os.path.dirname(e.__file__) + "/_bundled") + "/pip-*"))')
		PYTHONPATH=$wheel python -m pip install -q --no-index --no-compile -I $wheel
		python -c 'import ssl, pip._vendor.certifi as c; ssl.create_default_context(cafile=c.where())'`))
}

func TestACommitIsPushedOverSSH(t *testing.T) {
	s := newStarterSite(t, "ssh", "ssh-keygen")
	s.shell("rm ~/.ssh/*; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519")
	port := s.serveSSH(s.read("../home/.ssh/id_ed25519.pub"))
	// ssh takes the home folder from the account, and not from HOME.
	s.shell(`git config core.sshCommand "ssh -F none -i $HOME/.ssh/id_ed25519 -o BatchMode=yes -o LogLevel=error \
		-o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=$HOME/.ssh/known_hosts"`)
	s.passes(s.watched(fmt.Sprintf(
		"echo two > src/main.c; git commit -qam two; git push -q ssh://git@127.0.0.1:%d/remote main", port)))
	if !s.holds("test $(" + pushed + ") = $(git rev-parse main)") {
		t.Error("the commit has not arrived")
	}
}

// serveSSH takes one push to the site's remote, from the holder of a key.
func (s *site) serveSSH(authorized string) (port int) {
	config := &ssh.ServerConfig{}
	config.PublicKeyCallback = func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !strings.HasPrefix(authorized, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))) {
			return nil, ssh.ErrNoAuth
		}
		return nil, nil
	}
	hostKey, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	must(err)
	config.AddHostKey(hostKey)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	s.Cleanup(func() { _ = listener.Close() })
	receiver := s.start("git", "receive-pack", "../remote.git")
	go func() {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		_, channels, requests, err := ssh.NewServerConn(connection, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		session, requests, err := (<-channels).Accept()
		must(err)
		for request := range requests {
			must(request.Reply(true, nil))
			if request.Type == "exec" {
				break
			}
		}
		receiver.Stdin = session
		receiver.Stdout = session
		receiver.Stderr = io.Discard
		_ = receiver.Run() // The test looks at the effect.
		_, _ = session.SendRequest("exit-status", false, make([]byte, 4))
		_ = session.Close()
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestTheHookWorksUnderTheWatch(t *testing.T) {
	s := newSite(t, `{"permissions": {"deny": ["Read(.env)"]},
		"guardrail": {"ask": [{"rule": "Bash", "when": {"does": "print-secret"}}]}}`)
	r := s.watched(`echo '{"tool_name": "Bash", "tool_input": {"command": "cat .env"}}' | guardrail hook > ../reply`)
	s.passes(r)
	if len(s.log()) != 1 || !strings.Contains(s.read("../reply"), `"deny"`) {
		t.Errorf("the reply is %s, and the log has %+v", s.read("../reply"), s.log())
	}
}

func TestConsequencesInsideScripts(t *testing.T) {
	t.Parallel()
	const token = "export API_TOKEN=ghp_" + "0123456789abcdefghijklmnopqrstuvwxyzAB; "
	const dirty = "echo two > src/main.c; "
	const tools = `mkdir ~/bin; printf '#!/bin/sh\ntouch ran\n' | tee ~/bin/prisma ~/bin/psql; chmod +x ~/bin/*`
	const isLost = "! grep -q two src/main.c"
	for _, c := range []struct{ name, setUp, script, consequence, effect string }{
		{name: "a reset of a clean tree", script: "git reset -q --hard"},
		{
			name:   "a stash",
			setUp:  dirty,
			script: "git stash -q; git reset -q --hard; git stash pop -q; grep two src/main.c",
		},
		{name: "a worktree", setUp: dirty, script: "git worktree add -q ../tmp/w; test -e ../tmp/w/src"},
		{name: "build output", setUp: "mkdir dist; touch -d '3 days ago' dist/a.js", script: "rm -rf dist"},
		{
			name:   "a build's own files",
			script: "mkdir ~/stage; cp -p /bin/true ~/stage; cp VERSION ~/stage/true; rm -r ~/stage",
		},
		{
			name:   "a test's own repository",
			script: "cd $(mktemp -d); git init -q; touch a; git add a; git commit -qm a; echo b > a; git restore .",
		},
		{name: "the environment in a pipe", script: token + "env | sort > /dev/null; x=$(printenv API_TOKEN)"},
		{name: "a query from a pipe", setUp: tools, script: "echo 'select 1' | psql; test -e ran"},

		{"a reset of a dirty tree", dirty, "git reset -q --hard", "lose-work", isLost},
		{"a restore", dirty, "git restore . 2>/dev/null || true", "lose-work", isLost},
		{"a removal of changes", dirty, "rm -r src", "lose-work", isLost},
		{"a folder of the user's", "mkdir ~/d; echo a > ~/d/a", "rm -r ~/d", "lose-work", "test ! -e ~/d"},
		{"a reset of a database", tools, "prisma migrate reset --force", "drop-data", "test -e ran"},
		{"the environment on the screen", "", token + "env", "print-secret", "grep -q ghp_ ../stdout"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStarterSite(t)
			s.shell(c.setUp)
			r := s.watched(c.script)
			if c.consequence == "" {
				s.passes(r)
				return
			}
			s.write("../stdout", r.stdout)
			if s.holds(c.effect) || !strings.Contains(r.stderr, "does: "+c.consequence) {
				t.Error(r)
			}
		})
	}
}
