package bundle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/base/machine"
)

const maxRedirects = 5

// getter returns a published file of at most limit bytes.
type getter func(name string, limit int) ([]byte, error)

// Fetch gets a bundle and its signature from a path, an HTTPS URL or a git URL. The source
// is the bundle itself, or the folder in which it has that name. ctx bounds the time.
func Fetch(ctx context.Context, m *machine.Machine, source, name string) (Signed, error) {
	if repository, isGit := parseRemote(source); isGit {
		return fetchFromGit(ctx, m, repository, name)
	}
	if strings.Contains(source, "://") {
		return fetchFromWeb(ctx, source, name)
	}
	return fetchWith(m.FS.ReadFile, m.Abs(m.Dir, source), name)
}

func fetchFromGit(ctx context.Context, m *machine.Machine, repository remote, name string) (Signed, error) {
	clone, err := repository.clone(ctx, m)
	if err != nil {
		return Signed{}, err
	}
	defer clone.remove()
	get := func(file string, limit int) ([]byte, error) { return clone.read(ctx, file, limit) }
	return fetchWith(get, repository.dir, name)
}

func fetchFromWeb(ctx context.Context, source, name string) (Signed, error) {
	address, err := url.Parse(source)
	if err != nil {
		return Signed{}, errors.New("the source is no valid URL")
	}
	// The path stays escaped throughout, since to a server %2F is no slash.
	get := func(escapedPath string, limit int) ([]byte, error) {
		fileAddress := *address
		fileAddress.Path = "/"
		fileAddress.RawPath = ""
		return download(ctx, fileAddress.JoinPath(escapedPath), limit)
	}
	return fetchWith(get, address.EscapedPath(), name)
}

func fetchWith(get getter, archiveOrFolder, name string) (Signed, error) {
	file := archiveOrFolder
	if !strings.HasSuffix(file, archiveSuffix) {
		file = path.Join(file, name)
	}
	archive, err := get(file, MaxSize)
	if err != nil {
		return Signed{}, fmt.Errorf("cannot fetch %s: %w", path.Base(file), err)
	}
	signature, err := get(file+SignatureSuffix, MaxKeySize)
	if err != nil {
		return Signed{}, fmt.Errorf("cannot fetch %s: %w", path.Base(file)+SignatureSuffix, err)
	}
	return Signed{Archive: archive, Signature: signature}, nil
}

func isLoopback(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return ip.IsLoopback() || address.Hostname() == "localhost"
}

// checkAddress refuses a request without HTTPS. from is the address that redirected to it, or nil.
// A signature does not hide a policy or a password, and cannot show that a bundle is the newest.
func checkAddress(address, from *url.URL) error {
	switch {
	case address.Scheme == "https":
		return nil
	case from != nil && from.Scheme == "https":
		return errors.New("the server redirects away from HTTPS")
	case address.Scheme != "http" || !isLoopback(address):
		return errors.New("only HTTPS is taken, or plain HTTP to this machine itself")
	}
	return nil
}

func checkRedirect(next *http.Request, before []*http.Request) error {
	if len(before) > maxRedirects {
		return errors.New("the server redirects too often")
	}
	return checkAddress(next.URL, before[len(before)-1].URL)
}

func download(ctx context.Context, address *url.URL, limit int) ([]byte, error) {
	if err := checkAddress(address, nil); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache") // A cache may pair a new bundle with an old signature.
	client := http.Client{CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The URL is left out, since its query may hold a token.
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New("the server answers " + response.Status)
	}
	body := &machine.Bounded{Limit: limit}
	_, err = io.Copy(body, response.Body)
	return body.Data, err
}
