//go:build unix

package bundle

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const published = "base-linux.zip"

func TestSyncFromAFailingServer(t *testing.T) {
	m := machineAt(t.TempDir())
	next := signed(release(3), "a")
	must(put(m, signed(release(2), "a")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		failure := strings.Split(r.URL.Path, "/")[1]
		s := next
		if failure == "stale" {
			s = signed(release(1), "a")
		}
		switch {
		case strings.HasSuffix(r.URL.Path, SignatureSuffix) && failure != "unsigned":
			_, _ = w.Write(s.Signature)
		case strings.HasSuffix(r.URL.Path, SignatureSuffix):
			http.NotFound(w, r)
		case failure == "tampered":
			_, _ = w.Write([]byte(strings.Replace(string(s.Archive), "deny", "dent", 1)))
		case failure == "truncated":
			_, _ = w.Write(s.Archive[:len(s.Archive)/2])
		case failure == "cut-off":
			w.Header().Set("Content-Length", strconv.Itoa(len(s.Archive)))
			_, _ = w.Write(s.Archive[:len(s.Archive)/2])
		case failure == "endless":
			for chunk := make([]byte, 1<<20); r.Context().Err() == nil; {
				_, _ = w.Write(chunk)
			}
		case failure == "slow":
			for ; r.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				_, _ = w.Write([]byte{0})
				w.(http.Flusher).Flush()
			}
		case failure == "loop":
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		case failure == "moved":
			http.Redirect(w, r, "/valid/"+published, http.StatusFound)
		default:
			_, _ = w.Write(s.Archive)
		}
	}))
	defer server.Close()
	sync := func(failure string) error {
		timeout := time.Minute
		if failure == "slow" {
			timeout = 200 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		defer cancel()
		s, err := Fetch(ctx, m, server.URL+"/"+failure, published)
		if err == nil {
			_, err = put(m, s)
		}
		return err
	}
	for failure, want := range map[string]string{
		"tampered":  "does not match",
		"truncated": "does not match",
		"cut-off":   "unexpected EOF",
		"stale":     "older",
		"endless":   "limit",
		"slow":      "deadline",
		"unsigned":  "404",
		"loop":      "redirects too often",
	} {
		wantError(t, sync(failure), want)
		if inForce(t, m) != 2 {
			t.Fatalf("%s: the policy changed", failure)
		}
	}
	check(t, sync("moved"))
	if inForce(t, m) != 3 {
		t.Error("the valid bundle is not in force")
	}
}

// GitLab names a project in a path as acme%2Fstandard.
func TestAnEscapeInAPathIsKept(t *testing.T) {
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests = append(requests, r.RequestURI)
	}))
	defer server.Close()
	_, err := Fetch(t.Context(), machineAt(t.TempDir()), server.URL+"/acme%2Fstandard/100%25/?a=b", published)
	check(t, err)
	const file = "/acme%2Fstandard/100%25/" + published
	if want := []string{file + "?a=b", file + SignatureSuffix + "?a=b"}; !slices.Equal(requests, want) {
		t.Errorf("got %q", requests)
	}
}

func TestWhereARequestMayGo(t *testing.T) {
	for _, c := range []struct {
		from, to string
		ok       bool
	}{
		{"", "https://policy.example/", true},
		{"", "http://127.0.0.1:8/", true},
		{"", "http://[::1]/", true},
		{"", "http://localhost/", true},
		{"", "http://policy.example/", false},
		{"", "http://127.0.0.1.example/", false},
		{"", "http://localhost@policy.example/", false},
		{"", "ftp://localhost/", false},
		{"https://policy.example/", "https://cdn.example/", true},
		{"https://policy.example/", "http://127.0.0.1/", false},
		{"http://localhost/", "http://policy.example/", false},
	} {
		if err := checkAddress(must(url.Parse(c.to)), must(url.Parse(c.from))); (err == nil) != c.ok {
			t.Errorf("from %q to %q: %v", c.from, c.to, err)
		}
	}
}

func TestAnUnknownCertificateIsRefused(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, err := Fetch(t.Context(), machineAt(t.TempDir()), server.URL, published)
	wantError(t, err, "certificate")
}

func TestGitSources(t *testing.T) {
	for source, want := range map[string]remote{
		"git@host.example:acme/std#v1:dist":  {"git@host.example:acme/std", "v1", "dist"},
		"https://host.example/std.git#:dist": {"https://host.example/std.git", "", "dist"},
		"git+https://host.example/std":       {url: "https://host.example/std"},
		"ssh://host.example/std#main":        {url: "ssh://host.example/std", ref: "main"},
		"https://me@host.example/std":        {},
		"/srv/me@home:1":                     {},
	} {
		got, isGit := parseRemote(source)
		wantGit := want != remote{}
		if isGit != wantGit || (isGit && got != want) {
			t.Errorf("%s: got %+v, %v", source, got, isGit)
		}
	}
}

func TestFetchFromGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	m := machineAt(t.TempDir())
	want := signed(release(1), "a")
	repository := filepath.Join(m.Dir, "std.git")
	mark := filepath.Join(m.Dir, "ran")
	for name, data := range map[string][]byte{
		"dist/" + published:                   want.Archive,
		"dist/" + published + SignatureSuffix: want.Signature,
		"big/" + published:                    make([]byte, MaxSize+1),
		".gitattributes":                      []byte("* filter=x\n"),
	} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(repository, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(repository, name), data, 0o644))
	}
	script := exec.Command("sh", "-ec", `
		git init -qb main
		git add .
		git -c user.name=a -c user.email=a@example.com commit -qm x
		git rev-parse HEAD
		git mv dist moved
		git -c user.name=a -c user.email=a@example.com commit -qm y
		git config uploadpack.packObjectsHook "touch $0"
		git config --global filter.x.smudge "touch $0"`, mark)
	script.Dir = repository
	script.Env = m.Env
	first, err := script.Output()
	check(t, err)
	commit := strings.TrimSpace(string(first))
	m.Env = append(m.Env, "GIT_DIR="+m.Dir+"/elsewhere")
	for _, source := range []string{
		"std.git#main:moved",
		"std.git#" + commit + ":dist",
		"git+file://" + repository + "#:moved/" + published,
	} {
		if got, err := Fetch(t.Context(), m, source, published); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", source, err)
		}
	}
	for source, text := range map[string]string{
		"std.git#main:big":                "limit",
		"std.git":                         "does not exist",
		"std.git#" + commit[:8] + ":dist": "full hash",
		"std.git#none":                    "none",
		"git+--upload-pack=touch " + mark: "dash",
		"std.git#--upload-pack=x":         "dash",
		"git+ext::touch " + mark:          "not allowed",
	} {
		_, err := Fetch(t.Context(), m, source, published)
		wantError(t, err, text)
	}
	if m.Exists(mark) {
		t.Error("a fetch ran somebody's command")
	}

	neverAnswer := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	silent := httptest.NewServer(http.HandlerFunc(neverAnswer))
	defer silent.Close() // This waits until git's children have ended.
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err = Fetch(ctx, m, silent.URL+"/std.git", published)
	wantError(t, err, "deadline")
}
