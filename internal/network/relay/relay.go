// Package relay is the proxy, on loopback, through which Bazel, git, pip and conda reach the network.
//
// It answers each request from the store or through package fetch. So one set of mirrors, credentials and
// certificates serves every program and every Bazel version, none of them sees a secret, and all that they
// fetch, also for repositories that other repositories declare, is on record for the lock and for bundles.
package relay

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/workspace"
)

// Relay is a running proxy.
type Relay struct {
	sources   source.Cache
	authority *authority
	address   string
	dir       string
	server    *http.Server
	// ctx outlives each request, so that a download goes on when a client times out and asks again.
	ctx  context.Context
	stop context.CancelFunc

	mu       sync.Mutex
	declared map[string]workspace.Dependency
	locked   *lock.Lock
	answers  map[string]*answer
	// listed has the digests that index pages have given, by [Relay.fileKey].
	listed   map[string]string
	traffic  lock.Traffic
	failures []error
	note     func(lock.Traffic) error
}

// Start starts a relay, which [Relay.Close] ends.
func Start(ctx context.Context, sources source.Cache) (*Relay, error) {
	r := &Relay{sources: sources, answers: map[string]*answer{}, listed: map[string]string{}}
	var err error
	if r.authority, err = newAuthority(); err != nil {
		return nil, err
	}
	if r.dir, err = sources.Store.TempDir("relay"); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err = errors.Join(err, os.WriteFile(r.caFile(), r.authority.pem(), 0o644)); err != nil {
		return nil, err
	}
	r.address = listener.Addr().String()
	r.ctx, r.stop = context.WithCancel(ctx)
	tunnels := &tunnelListener{Listener: listener, conns: make(chan net.Conn), done: r.ctx.Done()}
	r.server = &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { r.route(w, request, tunnels) }),
		ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = r.server.Serve(ownUserListener{listener}) }()
	go func() { _ = r.server.Serve(tunnels) }()
	return r, nil
}

// Close ends the relay and the downloads that it has under way.
func (r *Relay) Close() {
	r.stop()
	_ = r.server.Close()
	_ = os.RemoveAll(r.dir)
}

func (r *Relay) caFile() string { return filepath.Join(r.dir, "ca.pem") }

// Env returns the variables that send a program through the relay.
func (r *Relay) Env() proc.Env {
	env := proc.Env{"PIP_DEFAULT_TIMEOUT": "3600", "PIP_RETRIES": "0", "GIT_TERMINAL_PROMPT": "0"}
	for _, name := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env[name] = "http://" + r.address
	}
	for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY"} {
		env[name] = r.caFile()
	}
	return env
}

// Expect tells the relay the tree's downloads, so that it knows their names and digests.
// Given a lock, it serves only what that records.
func (r *Relay) Expect(dependencies []workspace.Dependency, locked *lock.Lock) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.declared, r.locked, r.answers = map[string]workspace.Dependency{}, locked, map[string]*answer{}
	for _, d := range dependencies {
		for _, address := range append(r.sources.Fetch.Mirrors.For(d.Name, d.URLs...), d.URLs...) {
			if _, taken := r.declared[canonical(address)]; !taken {
				r.declared[canonical(address)] = d
			}
		}
	}
}

// canonical drops what a client would not send, or may add.
func canonical(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return source.Identity(strings.Replace(address, "git://", "https://", 1))
}

// Note has note called with each download before a program gets it, until it is called with nil.
func (r *Relay) Note(note func(lock.Traffic) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.note = note
}

// Take returns what was fetched, and what could not be, since the last call.
func (r *Relay) Take() (lock.Traffic, []error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	traffic, failures := r.traffic, r.failures
	r.traffic, r.failures = lock.Traffic{}, nil
	return lock.Traffic{}.Plus(traffic), failures
}

func (r *Relay) route(w http.ResponseWriter, request *http.Request, tunnels *tunnelListener) {
	if request.Method == http.MethodConnect {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		tunnels.add(tls.Server(conn, r.authority.configFor(request.URL.Hostname())))
		return
	}
	address := *request.URL
	if request.TLS != nil {
		address.Scheme, address.Host = "https", strings.TrimSuffix(request.Host, ":443")
	}
	if repository, isGit := gitRepository(address); isGit {
		r.serveGit(w, request, repository)
	} else if request.Method == http.MethodGet || request.Method == http.MethodHead {
		r.serveFile(w, request, address.String())
	} else {
		http.Error(w, "a build only downloads", http.StatusMethodNotAllowed)
	}
}

// tunnelListener hands the server the connections inside CONNECT tunnels.
type tunnelListener struct {
	net.Listener
	conns chan net.Conn
	done  <-chan struct{}
}

func (l *tunnelListener) add(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.done:
		_ = conn.Close()
	}
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}
