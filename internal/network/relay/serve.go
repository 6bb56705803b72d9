package relay

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/workspace"
)

var (
	// release matches the files that stay the same once published.
	release = regexp.MustCompile(`\.(zip|tgz|tar|tar\.\w+|whl|metadata|jar|aar|conda|deb|nupkg)$`)
	// index matches what package managers read to choose a release.
	index = regexp.MustCompile(`(/|\.metadata|/repodata[^/]*|/current_repodata[^/]*|\.msgpack\.zst)$`)
)

// IsIndex reports whether an address is that of a package index.
func IsIndex(address string) bool { return index.MatchString(address) }

// answer is the outcome of one address, worked out once.
type answer struct {
	once    sync.Once
	path    string
	traffic lock.Traffic
	err     error
}

// answer returns the path that serves a dependency, and puts the outcome on record.
func (r *Relay) answer(w http.ResponseWriter, request *http.Request, address string, get func(workspace.Dependency, *lock.Lock) (string, lock.Traffic, error)) (path string, ok bool) {
	r.mu.Lock()
	origin := r.sources.Fetch.Mirrors.Origin(address)
	d, declared := r.declared[canonical(address)]
	if !declared {
		d, declared = r.declared[canonical(origin)]
		if !declared {
			d.URLs = []string{origin}
		}
	}
	a, locked := cmp.Or(r.answers[d.URLs[0]], &answer{}), r.locked
	r.answers[d.URLs[0]] = a
	r.mu.Unlock()

	stop := keepWaiting(w, request)
	a.once.Do(func() { a.path, a.traffic, a.err = get(d, locked) })
	stop()

	r.mu.Lock()
	defer r.mu.Unlock()
	err := a.err
	if err == nil && r.note != nil {
		err = r.note(a.traffic)
	}
	if err != nil {
		r.failures = append(r.failures, err)
		status := http.StatusNotFound
		if fetch.IsOutage(err) {
			// To pip and conda, a 404 means that there is no such package. Bazel would retry a 5xx for minutes, and we have done that already.
			status = http.StatusFailedDependency
			delete(r.answers, d.URLs[0])
		}
		http.Error(w, err.Error(), status)
		return "", false
	}
	r.traffic = r.traffic.Plus(a.traffic)
	return a.path, true
}

func notLocked(address string) error {
	return finding.Errorf(finding.LockMismatch, "the build asks for %s, which the lock does not have", redact.URL(address)).
		WithFix("Build without --locked to write a new lock.")
}

// Address returns the address by which locks know a download: the last, since the first is often a cache.
func Address(d workspace.Dependency) string {
	address, _, _ := strings.Cut(d.URLs[len(d.URLs)-1], "#")
	return redact.URL(address)
}

func (r *Relay) serveFile(w http.ResponseWriter, request *http.Request, address string) {
	path, ok := r.answer(w, request, address, r.download)
	if !ok {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	if strings.HasSuffix(address, "/") {
		w.Header().Set("Content-Type", "text/html")
	}
	http.ServeContent(w, request, "", time.Time{}, file)
}

func (r *Relay) download(d workspace.Dependency, locked *lock.Lock) (string, lock.Traffic, error) {
	address := Address(d)
	path, _, _ := strings.Cut(address, "?")
	isIndex := d.SHA256 == "" && index.MatchString(path)
	if locked != nil && !isIndex {
		if locked.Digest(address) == "" {
			return "", lock.Traffic{}, notLocked(address)
		}
		d.SHA256 = cmp.Or(d.SHA256, locked.Digest(address))
	}
	d.SHA256 = cmp.Or(d.SHA256, r.listedDigest(address))
	file, err := r.sources.Fetch.Get(r.ctx, fetch.Request{
		Name: d.Name, URLs: d.URLs, SHA256: d.SHA256, Changing: d.SHA256 == "" && !release.MatchString(path), PinnedElsewhere: d.Name == "",
	})
	if err == nil && strings.HasSuffix(address, "/") && file.From != "" && file.From != address {
		file, err = r.rebased(address, file)
	}
	if err == nil && strings.HasSuffix(address, "/") {
		r.learnDigests(address, file.Path)
	}
	got := []lock.Download{{Name: d.Name, URL: address, SHA256: file.SHA256}}
	if isIndex {
		return file.Path, lock.Traffic{Pages: got}, err
	}
	return file.Path, lock.Traffic{Downloads: got}, err
}

// rebased makes the relative links of a page that came from elsewhere lead where they did there.
func (r *Relay) rebased(address string, page fetch.File) (fetch.File, error) {
	content, err := os.ReadFile(page.Path)
	if err != nil {
		return page, err
	}
	base := `<base href="` + html.EscapeString(redact.URL(page.From)) + `">`
	digest, err := r.sources.Store.Add(func(w io.Writer) error {
		_, err := w.Write(append(content, base...))
		return err
	})
	if err != nil {
		return page, err
	}
	return fetch.File{Path: r.sources.Store.BlobPath(digest), SHA256: digest}, r.sources.Store.Remember(address, digest)
}

// gitRepository recognises the two requests of git's smart HTTP protocol.
func gitRepository(address url.URL) (repository string, isGit bool) {
	repository, isGit = strings.CutSuffix(address.String(), "/info/refs?service=git-upload-pack")
	if isGit {
		return repository, true
	}
	return strings.CutSuffix(address.String(), "/git-upload-pack")
}

func (r *Relay) serveGit(w http.ResponseWriter, request *http.Request, repository string) {
	dir, ok := r.answer(w, request, repository, r.clone)
	if !ok {
		return
	}
	protocol := request.Header.Get("Git-Protocol")
	cmd := proc.Cmd{
		Args: []string{"git", "-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--stateless-rpc", dir},
		Env:  proc.BaseEnv().With(proc.Env{"GIT_PROTOCOL": protocol}), Stdout: w, Stdin: request.Body,
	}
	_ = http.NewResponseController(w).EnableFullDuplex()
	w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
	if request.Method == http.MethodGet {
		cmd.Args = append(cmd.Args, "--advertise-refs")
		w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		if !strings.Contains(protocol, "version=2") {
			_, _ = fmt.Fprint(w, "001e# service=git-upload-pack\n0000")
		}
	} else if request.Header.Get("Content-Encoding") == "gzip" {
		if unpacked, err := gzip.NewReader(request.Body); err == nil {
			cmd.Stdin = unpacked
		}
	}
	// The client reports a failure from here on, as a broken transfer.
	_ = cmd.Run(request.Context())
}

func (r *Relay) clone(d workspace.Dependency, locked *lock.Lock) (string, lock.Traffic, error) {
	address := Address(d)
	if locked != nil && !slices.ContainsFunc(locked.Repositories, func(known lock.Repository) bool { return known.URL == address }) {
		return "", lock.Traffic{}, notLocked(address)
	}
	dir, commit, err := r.sources.Whole(r.ctx, d.Name, strings.Replace(d.URLs[0], "git://", "https://", 1), d.Commit)
	return dir, lock.Traffic{Repositories: []lock.Repository{{Name: d.Name, URL: address, Commit: commit}}}, err
}
